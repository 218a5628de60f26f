libvmaf_version = '3.2.0'

compat = static_library('vmafx_compat',
  'context.c', 'conversion.c', 'cuda.c', 'dictionary.c', 'log.c', 'model.c', 'picture.c',
  'scores.c', 'store.c', 'submit.c', 'trial.c', nv_headers.found() ? 'driver.c' : 'no_driver.c',
  dependencies: nv_headers,
  include_directories: core_include,
  pic: true)

if on_windows
  libvmaf_exports = {'vs_module_defs': custom_target(input: 'exports.py', output: 'libvmaf.def',
    command: [python, '@INPUT@', meson.project_source_root() / 'include/libvmaf'], capture: true)}
else
  libvmaf_exports = {
    'link_args': on_linux ? '-Wl,--version-script=' + meson.current_source_dir() / 'libvmaf.map' : [],
    'link_depends': 'libvmaf.map',
    'version': libvmaf_version,
  }
endif

# The engine is inside, so that replacing this one file is enough.
libvmaf = shared_library('vmaf',
  link_whole: compat,
  dependencies: core_dependency,
  kwargs: libvmaf_exports,
  install: not get_option('python'))

# Only GNU's tools can hide an archive's own names.
libvmaf_archive = disabler()
if on_linux
  libvmaf_archive = custom_target('libvmaf_archive',
    input: [compat, core],
    output: 'libvmaf.a',
    command: [find_program('seal-archive'), '@OUTPUT@', '@INPUT@', cc.cmd_array()],
    build_by_default: not get_option('python'),
    install: not get_option('python'),
    install_dir: get_option('libdir'))
endif
