instruction_sets = {}
if host_machine.cpu_family() == 'x86_64'
  avx2 = ['-mavx2', '-mfma', '-mbmi', '-mbmi2', '-mpopcnt', '-mtune=skylake']
  avx512 = avx2 + ['-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl', '-mavx512cd']
  instruction_sets = {'avx2': avx2}
  if get_option('avx512')
    instruction_sets += {
      'avx512': avx512,
      'avx512vnni': avx512 + ['-mavx512vnni', '-mavx512vbmi', '-mavx512vbmi2'],
    }
  endif
elif host_machine.cpu_family() == 'aarch64'
  instruction_sets = {'neon': []}
endif

vector_flags = {}
vector_libraries = []
foreach name, flags : instruction_sets
  vector_flags += {name: flags + ['-fwrapv', '-DSIMD_' + name.to_upper()]}
  vector_libraries += static_library('vmafx_' + name, vector_sources,
    c_args: vector_flags[name],
    include_directories: core_include,
    gnu_symbol_visibility: 'hidden',
    pic: true)
endforeach
