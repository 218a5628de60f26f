client_include = include_directories('../../include', '../../include/libvmaf')
client_dependencies = [cmocka, dependency('threads'), cc.find_library('m')]

# Linked in, so that it is what loading libcuda.so.1 finds.
mock_driver = shared_library('cuda', 'mock_driver.c', soversion: 1)

foreach name, extras : {'pictures': [], 'scores': [], 'cuda': [mock_driver]}
  test('libvmaf_' + name, executable(name, name + '.c', 'layout.c',
    include_directories: client_include,
    link_with: [libvmaf] + extras,
    dependencies: client_dependencies), suite: 'compat', timeout: 120)
endforeach

test('exports', find_program('exports'),
  args: [meson.project_source_root(), libvmaf, libvmaf_archive, libvmafx, modules],
  suite: 'compat')
