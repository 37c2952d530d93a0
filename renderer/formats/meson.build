renderer_sources += files(
  'dds.c',
  'image.c',
  'xml.c',
)
