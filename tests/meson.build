cmocka = dependency('cmocka', required: false, disabler: true)

# Stands for tests that cannot be built, which would otherwise vanish unseen. The reason follows.
skipped = ['-c', 'import sys; print("skipped:", sys.argv[1]); sys.exit(77)']
if is_disabler(cmocka)
  test('cmocka', python, args: [skipped, 'built without cmocka'], suite: 'unit')
endif

if on_windows
  core_include += include_directories('windows', is_system: true)
  test_threads = declare_dependency(link_args: '-l:libwinpthread.a',
    include_directories: core_include[-1])
  core_dependency = declare_dependency(dependencies: [core_dependency, test_threads])
else
  test_threads = threads
endif

subdir('gpu')
subdir('kernels')
subdir('picture')
subdir('unit')
subdir('compat')
subdir('learned')
subdir('rust')
subdir('media')
subdir('fuzz')
