kernel_harness = declare_dependency(
  link_whole: static_library('harness', 'census.c', 'check.c', 'device.c', 'limits.c', 'main.c',
    'scene.c', 'timing.c', 'trial.c',
    c_args: ['-DHAS_HIP=@0@'.format((get_option('hip') != 'disabled').to_int()),
             '-DHAS_SYCL=@0@'.format((get_option('sycl') != '').to_int())],
    include_directories: [core_include, '../gpu']),
  include_directories: [core_include, '.'],
  dependencies: [core_dependency, emulator_dependency])
kernel_test_sources = []

# A metric's cases are in the file of its name, or of its family's.
foreach name : metrics + ['speed', 'statistics']
  if fs.exists(name + '.c')
    kernel_test_sources += files(name + '.c')
  endif
endforeach

kernel_test = executable('kernels', kernel_test_sources, dependencies: kernel_harness)
foreach name : metrics
  if name != 'tad'  # it has one form, in Rust, so there is nothing to compare
    test(name, kernel_test, args: name, suite: 'kernels', timeout: 300)
  endif
endforeach
test('limits', kernel_test, args: '--limits', suite: 'full', timeout: 900)
test('census', kernel_test, args: '--census', depends: modules, suite: 'gpu', timeout: 300)
