renderer_sources += files(
  'asset_jobs.c',
  'bmfont.c',
  'collada_source.c',
  'dds.c',
  'grey_maps.c',
  'image.c',
  'load.c',
  'loader.c',
  'placing.c',
  'polygons.c',
  'xml.c',
)
subdir('gltf')
subdir('obj')
subdir('collada')
subdir('hpl2')
