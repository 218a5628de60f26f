# In a folder of its own, so that the mock of CUDA does not bring it along.
mock_opencl = shared_library('OpenCL', 'opencl.c', error_sources,
  soversion: 1,
  c_args: '-Wno-unused-parameter',
  include_directories: core_include,
  dependencies: [emulator_dependency, dependency('threads'), cc.find_library('m')],
  gnu_symbol_visibility: 'hidden')
