icpx = find_program(get_option('sycl'))
sycl_libraries = fs.parent(fs.parent(icpx.full_path())) / 'lib'
sycl_flags = ['-fsycl', '-O2', '-fp-model=precise', '-ffp-contract=off', '-Wno-overriding-option',
  '-foffload-fp32-prec-div', '-foffload-fp32-prec-sqrt', '-fsycl-device-code-split=per_kernel',
  '-fno-strict-aliasing', '-fPIC']

sycl_objects = []
foreach source : kernel_sources + files('sycl.cpp')
  sycl_objects += custom_target('sycl_' + fs.stem(source), input: source,
    output: '@BASENAME@.o', depfile: '@BASENAME@.d',
    command: [icpx, sycl_flags, '-std=c++17', '-Wno-c99-designator', '-Wno-pass-failed',
              '-fvisibility=hidden', kernel_flags, '-MMD', '-MF', '@DEPFILE@', '-c', '-xc++',
              '@INPUT@', '-o', '@OUTPUT@'])
endforeach

sycl_define = '-DVX_SYCL_LIBRARIES="@0@"'.format(sycl_libraries)
sycl_support = static_library('sycl_support', module_sources, 'diagnose.c',
  c_args: sycl_define,
  include_directories: core_include,
  override_options: 'b_sanitize=none',
  pic: true)
