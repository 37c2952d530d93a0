renderer_sources += files(
  'metal_maps.c',
  'mtl.c',
  'obj.c',
  'statements.c',
)
