renderer_sources += files(
  'animations.c',
  'collada.c',
  'geometry.c',
  'materials.c',
  'nodes.c',
  'skins.c',
)
