# test_*.py make the clips and run it.
executable('media_driver', 'driver.c', media_sources,
  '../../src/base/memory.c', '../../src/os/machine.c', '../../src/os/module.c', '../../src/os/pages.c', '../../src/os/recycler.c',
  '../../src/os/file.c', '../../src/os/library.c', '../../src/os/path.c', '../../src/os/thread.c', error_sources,
  include_directories: core_include,
  dependencies: core_dependencies)

subdir('card')
