if get_option('python')
  subdir_done()
endif

install_headers('../include/vmafx.h')
install_subdir('../include/libvmaf', install_dir: get_option('includedir'))

doc_dir = get_option('datadir') / 'doc' / 'vmafx'
install_data('../LICENSE', install_dir: doc_dir)
install_data('../examples/frames.c', '../examples/score.c', install_dir: doc_dir / 'examples')
install_data('vmaf.bash', rename: 'vmaf',
  install_dir: get_option('datadir') / 'bash-completion' / 'completions')

# The prefix is found from the file's own place, so that an installation can move.
prefix_from_pc = get_option('prefix')
if not fs.is_absolute(get_option('libdir'))
  prefix_from_pc = '${pcfiledir}/..'
  foreach level : get_option('libdir').split('/')
    prefix_from_pc = prefix_from_pc / '..'
  endforeach
endif
pc_folders = {
  'prefix': prefix_from_pc,
  'libdir': '${prefix}' / get_option('libdir'),
  'includedir': '${prefix}' / get_option('includedir'),
}
foreach package : [
  {'name': 'vmafx', 'library': 'vmafx', 'version': meson.project_version(),
   'description': 'VMAF and its companion metrics', 'cflags': '-I${includedir}'},
  {'name': 'libvmaf', 'library': 'vmaf', 'version': libvmaf_version,
   'description': 'The interface of libvmaf, served by vmafx',
   'cflags': '-I${includedir} -I${includedir}/libvmaf'},
]
  configure_file(input: 'library.pc.in', output: package['name'] + '.pc',
    configuration: pc_folders + package,
    install_dir: get_option('libdir') / 'pkgconfig')
endforeach

# The manual's flags come from the program, so that the two cannot differ.
if meson.can_run_host_binaries() and not on_windows
  help_text = custom_target('help_text', output: 'help.txt', command: [vmaf, '--help'], capture: true)
  custom_target('manual',
    input: ['manual.py', help_text, 'manual-end.man'],
    output: 'vmaf.1',
    command: [python, '@INPUT@', meson.project_version()],
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1')
endif

# Built here too, so that compilers and linters check it.
foreach name : ['frames', 'score']
  executable('example_' + name, '../examples' / name + '.c',
    include_directories: public_include, link_with: libvmafx)
endforeach
