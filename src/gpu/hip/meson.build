hip_sources = module_sources
hip_objects = []
hip_flags = []

if get_option('hip') == 'amd'
  hipcc = [find_program('env'), 'HIP_PLATFORM=amd', find_program('hipcc', '/opt/rocm/bin/hipcc')]
  objcopy = find_program('objcopy')
  amd_targets = get_option('amd_targets')
  foreach target : amd_targets.length() > 0 ? [] : [
    'gfx90a', 'gfx942', 'gfx950', 'gfx1030', 'gfx1031', 'gfx1032', 'gfx1100', 'gfx1101', 'gfx1102',
    'gfx1150', 'gfx1151', 'gfx1200', 'gfx1201']
    if run_command(hipcc, '--offload-arch=' + target, '--cuda-device-only', '-E', '-xhip',
                   '/dev/null', '-o', '/dev/null', check: false).returncode() == 0
      amd_targets += target
    endif
  endforeach
  assert(amd_targets.length() > 0, 'hipcc supports no default target; set amd_targets')
  message('AMD targets:', ' '.join(amd_targets))

  hip_compile = hipcc + ['-xhip', '-std=c++17', '-O3', '-ffp-contract=off', '-fno-strict-aliasing',
    '-fhip-fp32-correctly-rounded-divide-sqrt', '-fno-gpu-flush-denormals-to-zero', '-fPIC',
    '-Wno-c99-designator', '-Wno-pass-failed', kernel_flags]
  foreach target : amd_targets
    hip_compile += '--offload-arch=' + target
  endforeach
  hip_compiled = kernel_sources
  hip_sources += files('diagnose.c', 'hip.c')
  hip_flags = ['-D__HIP_PLATFORM_AMD__', '-DVX_AMD_TARGETS="@0@"'.format(' '.join(amd_targets))]
  if fs.is_dir('/opt/rocm/include')
    hip_flags += '-isystem/opt/rocm/include'
  endif
  hip_libraries = cc.find_library('amdhip64', dirs: '/opt/rocm/lib')
else
  assert(nvcc.found(), 'HIP on NVIDIA\'s platform needs nvcc')
  hip_compile = [nvcc, nvcc_flags, '-D__HIP_PLATFORM_NVIDIA__', '-Xcompiler=-fPIC',
    '-Wno-deprecated-declarations', '-include', files('nvidia.h')]
  foreach target : nvidia_targets
    hip_compile += '-gencode=arch=compute_@0@,code=[sm_@0@,compute_@0@]'.format(target)
  endforeach
  hip_compiled = kernel_sources + files('hip.c')
  hip_libraries = [cc.find_library('stdc++'), cc.find_library('cudart_static', static: true,
    dirs: fs.parent(fs.parent(nvcc.full_path())) / 'lib64')]
endif

foreach source : hip_compiled
  object = custom_target('hip_' + fs.stem(source), input: source,
    output: '@BASENAME@.o', depfile: '@BASENAME@.d',
    command: [hip_compile, '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'])
  if get_option('hip') == 'amd'
    # hip.c runs the object's constructor, once it has seen that the GPUs suit the kernels.
    object = custom_target('hip_deferred_' + fs.stem(source), input: object,
      output: fs.stem(source) + '_deferred.o',
      command: [objcopy, '--rename-section', '.init_array=vx_hip_constructors,alloc,load,data,contents',
                '@INPUT@', '@OUTPUT@'])
  endif
  hip_objects += object
endforeach
