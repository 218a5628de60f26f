# The engine is inside, so that copying this one file to a folder of plugins is enough.
modules += shared_module('vmafx_vapoursynth', 'clip.c', 'order.c', 'plugin.c', 'splicer.c',
  name_prefix: '',
  name_suffix: on_macos ? 'dylib' : [],
  include_directories: core_include,
  dependencies: core_dependency,
  gnu_symbol_visibility: 'hidden',
  link_args: on_linux ? '-Wl,--version-script=' + meson.current_source_dir() / 'plugin.map' : [],
  link_depends: 'plugin.map',
  install: true,
  install_dir: get_option('libdir') / 'vapoursynth')
