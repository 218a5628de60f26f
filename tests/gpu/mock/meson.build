# In a folder of its own, for LD_LIBRARY_PATH.
mock_cuda = shared_library('cuda', 'cuda.c', error_sources,
  soversion: 1,
  c_args: '-Wno-unused-parameter',
  include_directories: core_include,
  dependencies: [emulator_dependency, dependency('threads'), cc.find_library('m')],
  gnu_symbol_visibility: 'hidden')
mock_cuda_dir = meson.current_build_dir()

if get_option('hip') == 'amd'
  mock_hip = shared_library('mock_hip', 'hip.c',
    c_args: hip_flags + ['-Wno-unused-parameter', '-DMOCK_TARGET="@0@"'.format(amd_targets[0])],
    include_directories: core_include,
    link_with: mock_cuda)
endif
