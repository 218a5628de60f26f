instruction_sets = {}
overrides = {}  # a full set, further flags, and an instruction that the assembler must know
if host_machine.cpu_family() == 'x86_64'
  avx2 = ['-mavx2', '-mfma', '-mbmi', '-mbmi2', '-mpopcnt', '-mtune=skylake']
  avx512 = avx2 + ['-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl', '-mavx512cd']
  instruction_sets = {'avx2': avx2}
  overrides = {'avxvnni': ['avx2', ['-mavxvnni'], '%{vex%} vpdpwssd %%ymm0, %%ymm0, %%ymm0']}
  if have_avx512
    instruction_sets += {
      'avx512': avx512,
      'avx512vnni': avx512 + ['-mavx512vnni', '-mavx512vbmi', '-mavx512vbmi2'],
    }
  endif
elif host_machine.cpu_family() == 'aarch64'
  instruction_sets = {'neon': []}
  if on_linux
    overrides = {
      'dotprod': ['neon', ['-march=armv8.2-a+dotprod'], 'udot v0.4s, v0.16b, v0.16b'],
      'i8mm': ['neon', ['-march=armv8.2-a+dotprod+i8mm'], 'ummla v0.4s, v0.16b, v0.16b'],
    }
  endif
endif

vector_flags = {}
forms = {}
foreach name, flags : instruction_sets
  vector_flags += {name: flags + ['-fwrapv', '-DSIMD_' + name.to_upper()]}
  forms += {name: [vector_sources, vector_flags[name]]}
endforeach

built_overrides = []
foreach name, override : overrides
  probe = 'void probe(void) { __asm__("' + override[2] + '" ::); }'
  if cc.compiles(probe, args: override[1], name: name)
    flags = vector_flags[override[0]] + override[1] + ['-DSIMD_' + name.to_upper()]
    forms += {name: [override_sources, flags]}
    built_overrides += 'X(ISA_@0@, _@1@, isa, f)'.format(name.to_upper(), name)
  endif
endforeach
vector_libraries = []
foreach name, form : forms
  vector_libraries += static_library('vmafx_' + name, form[0],
    c_args: form[1],
    include_directories: core_include,
    gnu_symbol_visibility: 'hidden',
    pic: true)
endforeach
