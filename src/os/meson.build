# By name, for the modules that take only some.
os = {}
foreach name : ['console', 'devices', 'file', 'interrupt', 'library', 'machine', 'pages', 'path',
                'process', 'system', 'thread']
  os += {name: files((on_windows ? 'windows' : 'posix') / name + '.c')}
  core_sources += os[name]
endforeach
core_sources += files('cache.c', 'module.c', 'printable.c', 'recycler.c')

if on_windows
  core_sources += files('windows/wildcards.c')
  core_dependencies += cc.find_library('cfgmgr32')
endif
