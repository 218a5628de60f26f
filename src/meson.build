threads = on_windows ? [] : dependency('threads')

# Each folder adds to these lists.
core_sources = []
core_dependencies = [threads, dependency('jansson', version: '>= 2.13'),
                     cc.find_library('m'), cc.find_library('dl', required: false)]
vector_sources = []  # compiled once for each instruction set
override_sources = []  # and once more for each set that only overrides some kernels
kernel_sources = []  # compiled by each GPU compiler, and for the emulator
metrics = []         # NAME stands for the descriptor vx_metric_NAME
modules = []         # shared objects that the library opens on demand
core_include = [public_include, include_directories('.')]

subdir('base')
subdir('os')
subdir('picture')
subdir('metric')
subdir('gpu')
subdir('model')
subdir('learned')
subdir('engine')
subdir('analysis')
subdir('report')
subdir('media')
subdir('comparison')
subdir('twin')

metric_list = configuration_data()
metric_list.set('VX_METRIC_LIST(X)', metrics.length() > 0 ? 'X(' + ') X('.join(metrics) + ')' : '')
configure_file(output: 'metric_list.h', configuration: metric_list)

subdir('simd')
configure_file(output: 'override_list.h',
  configuration: {'VX_OVERRIDES(X, isa, f)': ' '.join(built_overrides)})

core = static_library('vmafx_core', core_sources,
  include_directories: core_include,
  implicit_include_directories: false,
  dependencies: core_dependencies,
  link_whole: vector_libraries,
  gnu_symbol_visibility: 'hidden',
  pic: true)
core_dependency = declare_dependency(link_with: core, dependencies: core_dependencies)

# Elsewhere it is enough that all else is hidden.
vmafx_exports = on_linux ? ['-Wl,--version-script=' + meson.current_source_dir() / 'vmafx.map'] : []
libvmafx = shared_library('vmafx',
  link_whole: core,
  dependencies: core_dependencies,
  link_args: vmafx_exports,
  link_depends: 'vmafx.map',
  kwargs: on_windows ? {} : {'version': meson.project_version()},
  install: not get_option('python'))

subdir('compat')
if not get_option('python')
  subdir('vapoursynth')
endif
