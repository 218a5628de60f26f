core_sources += files('built_in.c', 'file.c', 'model.c', 'predict.c', 'read.c', 'svr.c', 'target.c',
                      'viewing.c')

# The script looks at VMAF_MODEL_DIR again, for a build that is to add a missing model.
model_dir_at_setup = run_command('sh', '-c', 'printf %s "$VMAF_MODEL_DIR"', check: true).stdout()
embed_options = ['--cache', meson.project_source_root() / '.cache' / 'models']
foreach folder : [get_option('model_dir'), model_dir_at_setup]
  embed_options += folder != '' ? ['--folder', folder] : []
endforeach
if get_option('wrap_mode') == 'nodownload'
  embed_options += '--offline'
endif

embed_models = files('../../scripts/embed_models.py')
embedded_models = custom_target('embedded_models',
  input: '../../models/SHA256SUMS',
  output: ['embedded_models.c', 'LICENSE.models'],
  depfile: 'embedded_models.d',
  command: [python, embed_models, '@INPUT@', '@OUTPUT@', '--depfile', '@DEPFILE@',
            '--base', meson.project_source_root(), embed_options],
  install: true,
  install_dir: [false, get_option('python') ? module_dir : get_option('datadir') / 'doc' / 'vmafx'])
core_sources += embedded_models[0]

embedded_cvvdp = custom_target('embedded_cvvdp',
  input: '../../models/cvvdp/SHA256SUMS',
  output: ['embedded_cvvdp.c', 'LICENSE.cvvdp'],
  depfile: 'embedded_cvvdp.d',
  depend_files: embed_models,
  command: [python, '-B', files('../../scripts/embed_cvvdp.py'), '@INPUT@', '@OUTPUT@',
            '--depfile', '@DEPFILE@', '--base', meson.project_source_root(), embed_options],
  install: true,
  install_dir: [false, get_option('python') ? module_dir : get_option('datadir') / 'doc' / 'vmafx'])
core_sources += embedded_cvvdp[0]
