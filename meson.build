project('vmafx', 'c',
  version: '1.0.0',
  license: 'BSD-2-Clause-Patent',
  meson_version: '>= 0.61.0',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2', 'b_ndebug=if-release'])

cc = meson.get_compiler('c')
fs = import('fs')
python = find_program('python3')

# The same bits everywhere: nothing is fused or reordered unless the source says so.
add_project_arguments(
  '-D_GNU_SOURCE', '-D_FILE_OFFSET_BITS=64', '-ffp-contract=off', '-fno-math-errno',
  '-Wshadow', '-Wvla', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wformat=2', '-Wundef',
  '-DVX_VERSION="@0@"'.format(meson.project_version()),
  language: 'c')

public_include = include_directories('include')
subdir('src')
subdir('cli')
subdir('packaging')
subdir('python')
subdir('bench')
if get_option('tests')
  subdir('tests')
endif
