libvmaf_version = '3.2.0'

compat = static_library('vmafx_compat',
  'context.c', 'conversion.c', 'cuda.c', 'dictionary.c', 'log.c', 'model.c', 'picture.c',
  'scores.c', 'store.c', 'submit.c', 'trial.c', nv_headers.found() ? 'driver.c' : 'no_driver.c',
  dependencies: nv_headers,
  include_directories: core_include,
  pic: true)

# The engine is inside, so that replacing this one file is enough.
libvmaf = shared_library('vmaf',
  link_whole: compat,
  dependencies: core_dependency,
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'libvmaf.map',
  link_depends: 'libvmaf.map',
  version: libvmaf_version,
  install: not get_option('python'))

libvmaf_archive = custom_target('libvmaf_archive',
  input: [compat, core],
  output: 'libvmaf.a',
  command: [find_program('seal-archive'), '@OUTPUT@', '@INPUT@', cc.cmd_array()],
  build_by_default: not get_option('python'),
  install: not get_option('python'),
  install_dir: get_option('libdir'))
