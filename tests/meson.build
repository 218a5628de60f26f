cmocka = dependency('cmocka', required: false, disabler: true)

subdir('gpu')
subdir('kernels')
subdir('unit')
subdir('compat')
subdir('learned')
subdir('rust')
subdir('fuzz')
