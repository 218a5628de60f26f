picture_harness = declare_dependency(
  link_with: static_library('picture_harness', 'canvas.c', 'device.c',
    include_directories: [core_include, '../gpu']),
  include_directories: [core_include, '.'],
  dependencies: [core_dependency, emulator_dependency])

test('picture_forms', executable('forms', 'forms.c', dependencies: picture_harness),
  suite: 'kernels', timeout: 300)
