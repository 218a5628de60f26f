kernel_test_sources = files('census.c', 'check.c', 'device.c', 'main.c', 'scene.c', 'timing.c', 'trial.c')

# A metric's cases are in the file of its name, or of its family's.
foreach name : metrics + ['speed', 'statistics']
  if fs.exists(name + '.c')
    kernel_test_sources += files(name + '.c')
  endif
endforeach

kernel_test = executable('kernels', kernel_test_sources,
  include_directories: core_include,
  dependencies: [core_dependency, emulator_dependency])
foreach name : metrics
  test(name, kernel_test, args: name, suite: 'kernels', timeout: 300)
endforeach
test('census', kernel_test, args: '--census', depends: modules, suite: 'gpu', timeout: 300)
