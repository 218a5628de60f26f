guard = []
if on_linux
  guard = shared_module('vmafx_guard', 'guard.c',
    name_prefix: '',
    dependencies: threads,
    install: get_option('python'),
    install_dir: module_dir)
endif

if not get_option('python')
  subdir_done()
endif

# The package reaches the library through ctypes, so nothing here needs Python's headers.
install_subdir('vmafx',
  install_dir: python_packages_dir,
  exclude_directories: '__pycache__')

# A wheel cannot hold the links of a versioned library.
bundled_library = shared_module('vmafx',
  link_whole: core,
  dependencies: core_dependencies,
  link_args: vmafx_exports + (on_linux ? ['-Wl,--no-undefined'] : []),
  install: true,
  install_dir: module_dir)

# A wheel cannot ask for system packages, and distributions' libjansson.a cannot go into a library.
if on_linux
  jansson_dir = dependency('jansson').get_variable(pkgconfig: 'libdir')
  configure_file(input: jansson_dir / 'libjansson.so.4', output: 'libjansson.so.4', copy: true,
    install_dir: module_dir)
  jansson_licence = '/usr/share/doc/libjansson-dev/copyright'
  if fs.is_file(jansson_licence)
    configure_file(input: jansson_licence, output: 'LICENSE.jansson', copy: true,
      install_dir: module_dir)
  endif
endif

alias_target('wheel_files', vmaf, bundled_library, guard, modules)
