renderer_sources += files('fields_in.c', 'fields_out.c', 'read.c', 'schemas.c', 'write.c')
