media_sources = files(
  'container.c',
  'elements.c',
  'filtered.c',
  'hash.c',
  'marks.c',
  'media.c',
  'origin.c',
  'pattern.c',
  'planar.c',
  'playlist.c',
  'raw.c',
  'reader.c',
  'sequence.c',
  'stream.c',
  'y4m.c',
)
core_sources += media_sources

ffmpeg_sources = files(
  'elements.c',
  'ffmpeg/codec.c',
  'ffmpeg/costs.c',
  'ffmpeg/decoder.c',
  'ffmpeg/demuxer.c',
  'ffmpeg/describe.c',
  'ffmpeg/ending.c',
  'ffmpeg/feed.c',
  'ffmpeg/fetcher.c',
  'ffmpeg/gate.c',
  'ffmpeg/headers.c',
  'ffmpeg/heif.c',
  'ffmpeg/index.c',
  'ffmpeg/joints.c',
  'ffmpeg/jpeg.c',
  'ffmpeg/link.c',
  'ffmpeg/module.c',
  'ffmpeg/nal.c',
  'ffmpeg/nvdec.c',
  'ffmpeg/overhear.c',
  'ffmpeg/picture.c',
  'ffmpeg/pump.c',
  'ffmpeg/rgb.c',
  'ffmpeg/segment.c',
  'ffmpeg/sketch.c',
  'ffmpeg/syntax.c',
  'ffmpeg/tags.c',
  'ffmpeg/tiles.c',
  'ffmpeg/times.c',
  'ffmpeg/tracks.c',
  'ffmpeg/trial.c',
  'ffmpeg/variants.c',
  'ffmpeg/watch.c',
  '../picture/description.c',
)
ffmpeg_libraries = [
  dependency('libavformat', version: '>= 59', required: get_option('ffmpeg'), include_type: 'system'),
  dependency('libavcodec', required: get_option('ffmpeg'), include_type: 'system'),
  dependency('libavutil', required: get_option('ffmpeg'), include_type: 'system'),
  dependency('libswscale', required: get_option('ffmpeg'), include_type: 'system'),
]
media_exports = on_linux ? '-Wl,--version-script=' + meson.current_source_dir() / 'module.map' : []
ffmpeg_rpath = meson.get_external_property('ffmpeg_rpath', '')
have_ffmpeg = true
foreach library : ffmpeg_libraries
  have_ffmpeg = have_ffmpeg and library.found()
endforeach
if have_ffmpeg
  modules += shared_module('vmafx_ffmpeg',
    ffmpeg_sources, error_sources, '../base/url.c', '../base/memory.c', os['path'], os['thread'],
    c_args: nv_headers.found() ? '-DVX_NVDEC' : [],
    name_prefix: '',
    include_directories: core_include,
    implicit_include_directories: false,
    dependencies: [ffmpeg_libraries, nv_headers, threads, cc.find_library('m')],
    gnu_symbol_visibility: 'hidden',
    link_args: media_exports,
    install_rpath: ffmpeg_rpath,
    install: true,
    install_dir: module_dir)
endif

# A module of its own, since libavfilter loads many more libraries than reading a file needs.
libavfilter = dependency('libavfilter', required: false, include_type: 'system')
if have_ffmpeg and libavfilter.found()
  modules += shared_module('vmafx_filters',
    'filters/graph.c', 'filters/intake.c', 'filters/module.c', 'ffmpeg/picture.c', 'ffmpeg/rgb.c',
    error_sources, '../base/memory.c', '../picture/description.c',
    name_prefix: '',
    include_directories: core_include,
    implicit_include_directories: false,
    dependencies: [libavfilter, ffmpeg_libraries, cc.find_library('m')],
    gnu_symbol_visibility: 'hidden',
    link_args: media_exports,
    install_rpath: ffmpeg_rpath,
    install: true,
    install_dir: module_dir)
endif
