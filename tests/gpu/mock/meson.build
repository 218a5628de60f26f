mock_opencl = shared_library('mock_opencl', 'opencl.c', error_sources,
  c_args: '-Wno-unused-parameter',
  include_directories: core_include,
  dependencies: [emulator_dependency, dependency('threads'), cc.find_library('m'),
                 cc.find_library('dl', required: false)],
  gnu_symbol_visibility: 'hidden')

# In a folder of its own, for LD_LIBRARY_PATH.
mock_cuda_dir = meson.current_build_dir()
if not nv_headers.found()
  test('mock_driver', python, args: [skipped, 'built without nv-codec-headers'], suite: 'gpu')
  mock_cuda = disabler()
  mock_cuvid = disabler()
  mock_hip = disabler()
  subdir_done()
endif

mock_cuvid = shared_library('nvcuvid', 'cuvid.c', soversion: 1, dependencies: nv_headers)
mock_cuda = shared_library('cuda', 'cuda.c', error_sources,
  soversion: 1,
  c_args: ['-Wno-unused-parameter', '-Wno-enum-conversion'], # CUresult lacks most of its values
  include_directories: core_include,
  dependencies: [emulator_dependency, nv_headers, dependency('threads'), cc.find_library('m')],
  gnu_symbol_visibility: 'hidden')

if get_option('hip') == 'amd'
  mock_hip = shared_library('mock_hip', 'hip.c',
    c_args: hip_flags + ['-Wno-unused-parameter', '-DMOCK_TARGET="@0@"'.format(amd_targets[0])],
    include_directories: core_include,
    dependencies: nv_headers,
    link_with: mock_cuda)
endif
