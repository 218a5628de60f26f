if not get_option('rust')
  core_sources += files('absent.c')
  subdir_done()
endif

if meson.is_cross_build()
  message('Set CARGO_BUILD_TARGET to the Rust name of the target machine when you build')
endif
rust_dir = meson.project_source_root() / 'rust'
rust_object = custom_target('rust_twins',
  output: 'rust_twins.o',
  depfile: 'rust_twins.d',
  depend_files: ['abi.h', rust_dir / 'Cargo.toml', rust_dir / 'Cargo.lock'],
  command: [find_program(rust_dir / 'build-object'), '@OUTPUT@', '@DEPFILE@',
            meson.current_build_dir() / 'cargo', find_program('cargo'), cc.cmd_array()])
core_sources += [files('tad.c', 'twin.c', 'twin_model.c'), rust_object]
metrics += 'tad'
