metrics += 'delta_e_itp'
core_sources += files('delta_e_itp.c', 'delta_e_itp_gpu.c', 'delta_e_itp_rows.c')
vector_sources += files('delta_e_itp_rows.c')
kernel_sources += files('delta_e_itp_kernels.c')
