renderer_sources += files(
  'collada_source.c',
  'dds.c',
  'image.c',
  'xml.c',
)
