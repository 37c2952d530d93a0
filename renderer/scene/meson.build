renderer_sources += files(
  'pixels.c',
)
