if get_option('onnx') != '' and fs.is_dir(get_option('onnx') / 'include')
  headers = get_option('onnx') / 'include' / 'onnxruntime'
  test('onnx_interface', executable('onnx_interface', 'interface.c',
    c_args: ['-isystem' + headers, '-isystem' + headers / 'core' / 'session'],
    include_directories: core_include), suite: 'full')
else
  test('onnx_interface', python, args: [skipped, 'built without ONNX Runtime'], suite: 'full')
endif
