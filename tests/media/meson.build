# test_*.py make the clips and run it.
executable('media_driver', 'driver.c', media_sources,
  '../../src/base/memory.c', '../../src/base/url.c', '../../src/os/module.c', '../../src/os/recycler.c', error_sources,
  os['file'], os['library'], os['machine'], os['pages'], os['path'], os['thread'],
  include_directories: core_include,
  dependencies: core_dependencies)

if on_linux
  subdir('card')
endif
