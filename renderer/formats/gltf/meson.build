renderer_sources += files(
  'accessors.c',
  'animations.c',
  'buffers.c',
  'gltf.c',
  'json.c',
  'materials.c',
  'meshes.c',
  'nodes.c',
)
