client_include = include_directories('../../include', '../../include/libvmaf', '../../src')
client_dependencies = [cmocka, dependency('threads'), cc.find_library('m')]

# The mock driver is linked in, so that it is what loading libcuda.so.1 finds.
foreach name, extras : {'pictures': [], 'scores': [], 'cuda': [mock_cuda]}
  test('libvmaf_' + name, executable(name, name + '.c', 'layout.c', 'native_layout.c',
    c_args: '-DHAS_CUDA_BACKEND=@0@'.format(nvcc.found().to_int()),
    include_directories: client_include,
    link_with: [libvmaf] + extras,
    dependencies: client_dependencies), suite: 'compat', timeout: 120)
endforeach

test('exports', find_program('exports'),
  args: [meson.project_source_root(), libvmaf, libvmaf_archive, libvmafx, modules],
  suite: 'compat')
