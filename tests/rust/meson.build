if not get_option('rust') or meson.is_cross_build()
  subdir_done()
endif

executable('libvmaf_client', 'libvmaf_client.c',
  include_directories: public_include,
  link_with: libvmaf)

test('cargo', find_program('cargo'),
  args: ['test', '--quiet', '--offline', '--locked', '--manifest-path', rust_dir / 'Cargo.toml',
         '--target-dir', meson.current_build_dir() / 'cargo'],
  suite: 'full', timeout: 600)
