# scripts/fuzz makes the build in which these are libFuzzer's programs.
fuzzing = '-fsanitize=fuzzer-no-link' in get_option('c_args')
fuzzers = ['api', 'crops', 'groups', 'model', 'options', 'pattern', 'rules', 'sidecar', 'times', 'y4m']
ffmpeg_fuzzers = ['packet_index', 'playlist']
if on_linux
  fuzzers += ['kernel_cache'] + (have_ffmpeg ? ffmpeg_fuzzers : [])
  if not have_ffmpeg
    test('fuzz_ffmpeg', python, args: [skipped, 'built without FFmpeg'], suite: 'unit')
  endif
endif

foreach name : fuzzers
  with_ffmpeg = name in ffmpeg_fuzzers
  fuzzer = executable('fuzz_' + name, name + '.c', fuzzing ? [] : 'replay.c',
    with_ffmpeg ? 'offline.c' : [],
    c_args: [fuzzing ? '-DFUZZING' : [],
             with_ffmpeg ? '-DSEGMENTS="@0@"'.format(meson.current_source_dir() / 'segments') : []],
    link_args: fuzzing ? '-fsanitize=fuzzer' : [],
    export_dynamic: with_ffmpeg,
    include_directories: core_include,
    dependencies: core_dependency)
  test('fuzz_' + name, fuzzer, args: meson.current_source_dir() / 'seeds' / name,
    depends: with_ffmpeg ? modules : [], suite: 'unit')
endforeach
