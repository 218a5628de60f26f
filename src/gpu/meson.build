core_sources += files('backends.c', 'gpu.c', 'program.c')
kernel_sources += files('self_test_kernels.c')
kernel_flags = ['-I' + meson.project_source_root() / 'src',
                '-I' + meson.project_source_root() / 'include']
gpu_config = configuration_data()

nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc',
  required: get_option('cuda').disable_auto_if(meson.is_cross_build()))
nvcc_flags = ['-x', 'cu', '-std=c++17', '-O3', '--fmad=false', '--prec-div=true',
              '--prec-sqrt=true', '--ftz=false', '-Xcompiler=-fno-strict-aliasing',
              '-diag-suppress=177'] + kernel_flags
gpu_config.set10('VX_HAVE_CUDA', nvcc.found())
if nvcc.found()
  images_script = [python, files('cuda/images.py')]
  cuda_images = []
  foreach source : kernel_sources
    cuda_images += custom_target(input: source,
      output: [fs.stem(source) + '.fatbin', fs.stem(source) + '.table'],
      depfile: fs.stem(source) + '.fatbin.d',
      command: [images_script, 'compile', '@INPUT@', '@OUTPUT@',
                ','.join(get_option('nvidia_targets')), nvcc, nvcc_flags])
  endforeach
  core_sources += files('cuda/cuda.c', 'cuda/load.c')
  core_sources += custom_target(input: cuda_images, output: 'cuda_images.c',
    command: [images_script, 'embed', '@OUTPUT@', nvcc, '@INPUT@'])
endif

configure_file(output: 'config.h', configuration: gpu_config)
