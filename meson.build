project('vmafx', 'c',
  version: '1.1.0',
  license: 'BSD-2-Clause-Patent',
  meson_version: '>= 0.61.0',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2', 'b_ndebug=if-release'])

cc = meson.get_compiler('c')
fs = import('fs')
python = find_program('python3')
on_windows = host_machine.system() == 'windows'
on_macos = host_machine.system() == 'darwin'
on_linux = not on_windows and not on_macos

# Modules install here, and the program finds them by a relative path, so a prefix can move.
module_dir = on_windows ? get_option('bindir') : get_option('libdir') / 'vmafx'
modules_from_bindir = module_dir
foreach level : get_option('bindir').split('/')
  modules_from_bindir = '..' / modules_from_bindir
endforeach
if get_option('python')
  python_packages_dir = import('python').find_installation(pure: false).get_install_dir()
  module_dir = python_packages_dir / 'vmafx'
  if on_linux
    add_project_link_arguments('-Wl,-rpath,$ORIGIN', language: 'c') # for the bundled Jansson
  endif
endif

# The same bits everywhere: nothing is fused or reordered unless the source says so.
add_project_arguments(
  '-D_GNU_SOURCE', '-D_FILE_OFFSET_BITS=64', '-ffp-contract=off', '-fno-math-errno',
  '-Wshadow', '-Wvla', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wformat=2', '-Wundef',
  '-DVX_VERSION="@0@"'.format(meson.project_version()),
  '-DVX_MODULES_FROM_BINDIR="@0@"'.format(modules_from_bindir),
  language: 'c')

if on_windows
  # Microsoft's printf rounds halves otherwise, and by the version of Windows.
  add_project_arguments('-D__USE_MINGW_ANSI_STDIO=1', '-D_USE_MATH_DEFINES', '-D_WIN32_WINNT=0x0A00',
    language: 'c')
  add_project_link_arguments('-Wl,--stack,8388608', language: 'c')
elif on_macos
  add_project_arguments('-D_DARWIN_C_SOURCE', language: 'c')
endif

have_avx512 = get_option('avx512')
if get_option('native') and host_machine.cpu_family() == 'x86_64'
  have_avx512 = have_avx512 and cc.get_define('__AVX512BW__', args: '-march=native') != ''
endif
if not have_avx512
  add_project_arguments('-DVX_NO_AVX512', language: 'c')
endif

# GCC 12 drops a rounding to float32 when it pairs two of them in straight-line code.
if cc.get_id() == 'gcc'
  add_project_arguments('-fno-tree-slp-vectorize', language: 'c')
else
  add_project_arguments('-Wno-missing-field-initializers', language: 'c')
endif

public_include = include_directories('include')
subdir('src')
subdir('cli')

# Declared here so that it lands at the top of the build folder.
vmaf = executable('vmaf', cli_sources,
  include_directories: core_include,
  implicit_include_directories: false,
  dependencies: core_dependency,
  install: true,
  install_dir: get_option('python') ? module_dir : get_option('bindir'))

alias_target('programs', vmaf, libvmafx, libvmaf, modules)

subdir('packaging')
subdir('python')
if get_option('tests')
  subdir('tests')
  subdir('examples')
  subdir('bench')
endif
