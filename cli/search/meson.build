cli_sources += files('answer.c', 'cache.c', 'command.c', 'encoder.c', 'ffmpeg.c', 'next.c', 'order.c',
                     'pieces.c', 'probe.c', 'sample.c', 'search.c', 'tape.c', 'title.c')
