cmocka = dependency('cmocka', required: not meson.is_cross_build(), disabler: true)

subdir('gpu')
subdir('kernels')
subdir('unit')
subdir('compat')
