core_sources += files('backends.c', 'gpu.c', 'program.c', 'self_test.c')
kernel_sources += files('ingest_kernels.c', 'self_test_kernels.c')
kernel_flags = ['-I' + meson.project_source_root() / 'src',
                '-I' + meson.project_source_root() / 'include']
subdir('opencl')

nv_headers = dependency('ffnvcodec', version: '>= 11.1', required: get_option('cuda').enabled(),
  include_type: 'system')
core_dependencies += nv_headers
core_sources += nv_headers.found() ? files('cuda/cuda.c', 'cuda/load.c') : files('cuda/no_driver.c')

own_cards = []  # their compute capabilities
nvidia_smi = find_program('nvidia-smi', required: false)
if get_option('native') and nvidia_smi.found()
  listing = run_command(nvidia_smi, '--query-gpu=compute_cap', '--format=csv,noheader', check: false)
  if listing.returncode() == 0
    own_cards = listing.stdout().replace('.', '').split()
  elif listing.returncode() == 2  # a driver too old to know the question
    own_cards = ['unknown']
  endif
endif

nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc',
  required: get_option('cuda').disable_auto_if(
    host_machine.cpu_family() != build_machine.cpu_family() or
    (get_option('native') and own_cards.length() == 0)))
nvcc_flags = ['-x', 'cu', '-std=c++17', '-O3', '--fmad=false', '--prec-div=true',
              '--prec-sqrt=true', '--ftz=false', '-Xcompiler=-fno-strict-aliasing',
              '-diag-suppress=177'] + kernel_flags
have_cuda = nvcc.found() and nv_headers.found()
if nvcc.found()
  images_script = [python, files('cuda/images.py')]
  nvidia_targets = get_option('nvidia_targets')
  if nvidia_targets.length() == 0
    nvidia_targets = run_command(images_script, 'targets', nvcc, own_cards,
      check: true).stdout().split()
  endif
  message('NVIDIA targets:', ' '.join(nvidia_targets))
  if not have_cuda
    warning('no CUDA back end: it needs nv-codec-headers (libffmpeg-nvenc-dev) besides nvcc')
  endif
endif
if have_cuda
  cuda_images = []
  foreach source : kernel_sources
    cuda_images += custom_target(input: source,
      output: [fs.stem(source) + '.fatbin', fs.stem(source) + '.table'],
      depfile: fs.stem(source) + '.fatbin.d',
      command: [images_script, 'compile', '@INPUT@', '@OUTPUT@',
                ','.join(nvidia_targets), nvcc, nvcc_flags])
  endforeach
  core_sources += custom_target(input: cuda_images, output: 'cuda_images.c',
    command: [images_script, 'embed', '@OUTPUT@', nvcc, '@INPUT@'])
else
  core_sources += files('cuda/no_images.c')
endif

error_sources = files('../base/error.c', '../base/text.c') + os['system']
module_sources = [error_sources, files('descriptor.c', 'module.c'), os['devices'], os['file'],
                  os['library'], os['path'], os['thread']]
module_exports = on_linux ? '-Wl,--version-script=' + meson.current_source_dir() / 'module.map' : []

if get_option('hip') != 'disabled'
  subdir('hip')
  hip_module = shared_module('vmafx_hip', hip_sources, hip_objects,
    name_prefix: '',
    c_args: hip_flags,
    include_directories: core_include,
    dependencies: [hip_libraries, dependency('threads')],
    link_args: module_exports,
    install: true,
    install_dir: module_dir)
  modules += hip_module
endif

if get_option('sycl') != ''
  subdir('sycl')
  modules += custom_target(input: [sycl_objects, sycl_support], output: 'vmafx_sycl.so',
    command: [icpx, sycl_flags, '-shared', '@INPUT@', '-o', '@OUTPUT@', module_exports,
              '-Wl,--undefined=vmafx_gpu_driver', '-fsycl-max-parallel-link-jobs=2',
              '-Wl,-rpath,' + sycl_libraries],
    install: true,
    install_dir: module_dir)

  # A process has one libstdc++, and SYCL's may be newer than the system's. This module only
  # pulls SYCL's in, and is opened before any other.
  newer = 'import os, sys; v = lambda p: int(os.path.realpath(p).split(".")[-1]); ' + \
          'sys.exit(v(sys.argv[1]) <= v(sys.argv[2]))'
  system_cxx = run_command(cc.cmd_array(), '-print-file-name=libstdc++.so.6', check: true)
  if run_command(python, '-c', newer, sycl_libraries / 'libstdc++.so.6',
                 system_cxx.stdout().strip(), check: false).returncode() == 0
    modules += custom_target(output: 'vmafx_cxx.so',
      command: [cc.cmd_array(), '-shared', '-o', '@OUTPUT@', '-Wl,--no-as-needed',
                sycl_libraries / 'libstdc++.so.6', '-Wl,-rpath,' + sycl_libraries],
      install: true,
      install_dir: module_dir)
  endif
endif
