# The same card with the mock driver's functions in place of its own, so that kernels run too.
shared_library('cuda', '../card.c',
  objects: mock_cuda.extract_all_objects(recursive: false),
  soversion: 1,
  dependencies: [emulator_dependency, nv_headers, dependency('threads'), cc.find_library('m')],
  link_args: '-Wl,--allow-multiple-definition')
