cli_sources = files('arguments.c', 'flags.c', 'help.c', 'inputs.c', 'listing.c', 'main.c',
                    'outputs.c', 'requests.c', 'run.c', 'scores.c', 'terminal.c', 'text.c',
                    'values.c', 'words.c')
subdir('search')
