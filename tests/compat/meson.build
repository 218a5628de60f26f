client_include = include_directories('../../include', '../../include/libvmaf', '../../src')
client_dependencies = [cmocka, nv_headers, test_threads, cc.find_library('m')]

# The mock driver is linked in, so that it is what loading libcuda.so.1 finds.
foreach name : ['pictures', 'scores', 'colours', 'cuda']
  test('libvmaf_' + name, executable(name, name + '.c', 'layout.c', 'native_layout.c',
    name == 'colours' ? embedded_models[0] : [],
    c_args: '-DHAS_CUDA_BACKEND=@0@'.format(have_cuda.to_int()),
    include_directories: client_include,
    link_with: name == 'cuda' ? [libvmaf, mock_cuda] : [libvmaf],
    dependencies: client_dependencies), suite: 'compat', timeout: 120)
endforeach

# As a program that was built when a picture had 96 bytes. The sanitizer sees any byte beyond them.
test('libvmaf_old_pictures', executable('old_pictures', 'pictures.c',
  c_args: ['-include', meson.current_source_dir() / 'old_picture.h'],
  include_directories: client_include,
  link_with: libvmaf,
  dependencies: client_dependencies), suite: 'compat', timeout: 120)

test('exports', find_program('exports'),
  args: [meson.project_source_root(), libvmaf, libvmaf_archive, libvmafx, modules],
  suite: 'compat')
