# The metric of docs/adding-a-metric.md. The library is complete by now, so these lists start
# afresh, and the metric goes only into a kernel test of its own.
metrics = []
core_sources = []
vector_sources = []
kernel_sources = []
subdir('metric/mae')

example_forms = []
foreach name, flags : vector_flags
  example_forms += static_library('example_' + name, vector_sources,
    c_args: flags, include_directories: core_include)
endforeach
example_test = executable('example_metric', 'metric/mae_cases.c', core_sources, kernel_sources,
  link_with: example_forms, dependencies: kernel_harness)
test('example_metric', example_test, args: metrics, suite: 'kernels')
test('example_metric_limits', example_test, args: ['--limits'] + metrics, suite: 'full')
