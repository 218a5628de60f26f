executable('gpu_frames', 'gpu_frames.c', '../tests/kernels/scene.c',
  include_directories: [core_include, include_directories('../tests/kernels')],
  dependencies: core_dependency)

if have_ffmpeg and get_option('tests')
  executable('scaler', 'scaler.c', dependencies: [picture_harness, ffmpeg_libraries])
endif

if get_option('tests') and zimg.found()
  executable('zimg_convert', 'zimg_convert.c', dependencies: zimg_peer)
endif
