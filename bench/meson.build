executable('gpu_frames', 'gpu_frames.c', '../tests/kernels/scene.c',
  include_directories: [core_include, include_directories('../tests/kernels')],
  dependencies: core_dependency)
