emulator = static_library('emulator', 'emulator.c', 'fibres.c', kernel_sources,
  c_args: ['-fno-strict-aliasing', '-Wno-unused-parameter'],
  include_directories: core_include,
  override_options: get_option('optimization') == '3' ? ['optimization=2'] : [],
  gnu_symbol_visibility: 'hidden',
  pic: true)
emulator_dependency = declare_dependency(link_whole: emulator, include_directories: '.')
subdir('mock')

gpu_test = {
  'c_args': '-Wno-unused-parameter',
  'include_directories': core_include,
  'dependencies': [core_dependency, cmocka],
}
gpu_job = static_library('gpu_job', 'job.c', include_directories: core_include)
gpu_pipeline = executable('pipeline', 'pipeline.c', link_with: gpu_job, kwargs: gpu_test)
test('module_diagnoses', executable('module_diagnoses', 'module_diagnoses.c', kwargs: gpu_test),
  suite: 'gpu')

if nvcc.found()
  test('cuda_driver', executable('cuda_driver', 'cuda_driver.c', link_with: [gpu_job, mock_cuda],
    kwargs: gpu_test), suite: 'gpu', timeout: 300)
  test('cuda_pipeline', gpu_pipeline, args: 'cuda', env: {'LD_LIBRARY_PATH': mock_cuda_dir},
    depends: mock_cuda, suite: 'gpu', timeout: 300)
endif

if get_option('hip') == 'amd'
  test('hip_pipeline', executable('hip_pipeline', 'pipeline.c', link_with: [gpu_job, mock_hip],
    link_args: '-Wl,--no-as-needed', kwargs: gpu_test),
    args: 'hip', depends: modules, suite: 'modules', timeout: 300)
endif
