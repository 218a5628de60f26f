core_sources += files('image.c', 'learned.c', 'network.c', 'sidecar.c')

learned_config = configuration_data()
learned_config.set_quoted('VX_ONNX_PREFIX', get_option('onnx'))
configure_file(output: 'config.h', configuration: learned_config)
