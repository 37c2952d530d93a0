renderer_sources += files(
  'dae.c',
  'dae_animation.c',
  'dae_document.c',
  'dae_geometry.c',
  'model.c',
  'msh.c',
)
