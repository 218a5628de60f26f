core_sources += files('build.c', 'cards.c', 'memory.c', 'opencl.c', 'store.c')

opencl_script = [python, files('sources.py')]
opencl_tables = []
foreach source : kernel_sources
  table = 'opencl_' + fs.stem(source) + '.c'
  core_sources += custom_target(input: source, output: table, depfile: table + '.d',
    command: [opencl_script, 'table', '@INPUT@', '@OUTPUT@', meson.get_compiler('c', native: true).cmd_array()])
  opencl_tables += table
endforeach
core_sources += custom_target(output: 'opencl_tables.c',
  depend_files: files('standard.h', '../kernel.h', '../../base/common.h', '../dialect/arithmetic.h',
    '../dialect/group.h', '../dialect/limbs.h', '../dialect/matrix.h', '../dialect/opencl.h',
    '../dialect/opencl_nvidia.h'),
  command: [opencl_script, 'list', '@OUTPUT@', opencl_tables])
