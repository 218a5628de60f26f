emulator = static_library('emulator', 'emulator.c', 'fibres.c', kernel_sources,
  c_args: ['-fno-strict-aliasing', '-Wno-unused-parameter'],
  include_directories: core_include,
  override_options: get_option('optimization') == '3' ? ['optimization=2'] : [],
  gnu_symbol_visibility: 'hidden',
  pic: true)
emulator_dependency = declare_dependency(link_whole: emulator, include_directories: '.')
