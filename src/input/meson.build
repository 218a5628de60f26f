have_engine = (fs.read('../engine/meson.build').contains('core_sources') and
               fs.read('../report/meson.build').contains('core_sources'))
if have_engine
  core_sources += files('checks.c', 'convert.c', 'job.c', 'planar.c', 'prefetch.c', 'provenance.c',
                        'raw.c', 'recycler.c', 'score_files.c', 'source.c', 'stream.c', 'y4m.c')
endif
