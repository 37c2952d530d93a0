renderer_sources += files('apply.c', 'parse.c', 'tokens.c')
