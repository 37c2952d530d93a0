renderer_sources += embed_shader.process('../../shaders/overlay/sprite.glsl', '../../shaders/overlay/sprite_sorted.glsl')
renderer_sources += files(
  'batch.c',
  'batch_textures.c',
  'font.c',
  'font_file.c',
  'ring.c',
  'sort.c',
  'texture.c',
)
