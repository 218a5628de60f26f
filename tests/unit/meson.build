foreach name : [
  'options',
]
  test(name, executable(name, name + '.c',
    include_directories: core_include,
    dependencies: [core_dependency, cmocka]), suite: 'unit', timeout: 120)
endforeach
