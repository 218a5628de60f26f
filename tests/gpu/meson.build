emulator = static_library('emulator', 'emulator.c', 'fibres.c', kernel_sources,
  c_args: ['-fno-strict-aliasing', '-Wno-unused-parameter'] +
          (on_macos ? ['-D_XOPEN_SOURCE', '-Wno-deprecated-declarations'] : []), # for ucontext
  include_directories: core_include,
  override_options: get_option('optimization') == '3' ? ['optimization=2'] : [],
  gnu_symbol_visibility: 'hidden',
  pic: true)
emulator_dependency = declare_dependency(link_whole: emulator, include_directories: '.')

# The mock drivers, and what they stand in for, are Linux's.
mock_cuda = disabler()
if not on_linux
  subdir_done()
endif
subdir('mock')

gpu_test = {
  'c_args': '-Wno-unused-parameter',
  'include_directories': core_include,
  'dependencies': [core_dependency, cmocka],
}
gpu_job = static_library('gpu_job', 'job.c', include_directories: core_include)
gpu_pipeline = disabler()
if nv_headers.found()
  gpu_pipeline = executable('pipeline', 'pipeline.c', link_with: gpu_job, kwargs: gpu_test)
endif
test('batches', executable('batches', 'batches.c', link_with: gpu_job, kwargs: gpu_test), suite: 'unit')
test('module_diagnoses', executable('module_diagnoses', 'module_diagnoses.c', kwargs: gpu_test),
  suite: 'gpu')

foreach name : ['cuda_driver', 'pipeline']
  test(name, executable('mock_' + name, name + '.c', have_cuda ? [] : 'mock_images.c',
    link_with: [gpu_job, mock_cuda], kwargs: gpu_test),
    env: {'LD_LIBRARY_PATH': mock_cuda_dir}, depends: mock_cuvid, suite: 'gpu', timeout: 300)
endforeach

test('opencl_pipeline', gpu_pipeline, args: 'opencl', depends: mock_opencl, suite: 'full', timeout: 300,
  env: {'LD_PRELOAD': mock_opencl.full_path(),
        'XDG_CACHE_HOME': meson.current_build_dir() / 'mock-cache'})

if get_option('hip') == 'amd'
  test('hip_pipeline', gpu_pipeline, args: 'hip', env: {'LD_PRELOAD': mock_hip.full_path()},
    depends: [modules, mock_hip], suite: 'full', timeout: 300)
endif

# These fail, and do not skip, if SYCL has lost its device.
if get_option('sycl') != ''
  test('sycl_pipeline', gpu_pipeline, args: 'sycl',
    env: {'SYCL_CACHE_PERSISTENT': '1', 'SYCL_CACHE_DIR': meson.project_build_root() / 'sycl-cache'},
    depends: modules, suite: 'full', timeout: 900)
endif
