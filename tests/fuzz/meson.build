# scripts/fuzz makes the build in which these are libFuzzer's programs.
fuzzing = '-fsanitize=fuzzer-no-link' in get_option('c_args')
foreach name : ['api', 'model', 'options', 'sidecar', 'y4m']
  fuzzer = executable('fuzz_' + name, name + '.c', fuzzing ? [] : 'replay.c',
    link_args: fuzzing ? '-fsanitize=fuzzer' : [],
    include_directories: core_include,
    dependencies: core_dependency)
  test('fuzz_' + name, fuzzer, args: meson.current_source_dir() / 'seeds' / name, suite: 'unit')
endforeach
