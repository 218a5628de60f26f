core_sources += files(
  'container.c',
  'planar.c',
  'prefetch.c',
  'raw.c',
  'source.c',
  'stream.c',
  'y4m.c',
)

ffmpeg_libraries = [
  dependency('libavformat', version: '>= 59', required: get_option('ffmpeg'), include_type: 'system'),
  dependency('libavcodec', required: get_option('ffmpeg'), include_type: 'system'),
  dependency('libavutil', required: get_option('ffmpeg'), include_type: 'system'),
  dependency('libswscale', required: get_option('ffmpeg'), include_type: 'system'),
]
have_ffmpeg = true
foreach library : ffmpeg_libraries
  have_ffmpeg = have_ffmpeg and library.found()
endforeach
if have_ffmpeg
  modules += shared_module('vmafx_ffmpeg',
    'ffmpeg/decoder.c', 'ffmpeg/picture.c', error_sources,
    name_prefix: '',
    include_directories: core_include,
    implicit_include_directories: false,
    dependencies: [ffmpeg_libraries, dependency('threads'), cc.find_library('m')],
    gnu_symbol_visibility: 'hidden',
    install: true,
    install_dir: module_dir)
endif
