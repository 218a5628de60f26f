client_include = include_directories('../../include', '../../include/libvmaf', '../../src')
client_dependencies = [cmocka, nv_headers, dependency('threads'), cc.find_library('m')]

# The mock driver is linked in, so that it is what loading libcuda.so.1 finds.
foreach name : ['pictures', 'scores', 'cuda']
  test('libvmaf_' + name, executable(name, name + '.c', 'layout.c', 'native_layout.c',
    c_args: '-DHAS_CUDA_BACKEND=@0@'.format(have_cuda.to_int()),
    include_directories: client_include,
    link_with: name == 'cuda' ? [libvmaf, mock_cuda] : [libvmaf],
    dependencies: client_dependencies), suite: 'compat', timeout: 120)
endforeach

test('exports', find_program('exports'),
  args: [meson.project_source_root(), libvmaf, libvmaf_archive, libvmafx, modules],
  suite: 'compat')
