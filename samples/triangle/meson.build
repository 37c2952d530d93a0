triangle = executable(
  'triangle',
  'main.c',
  embed_shader.process('../gallery/triangle.glsl'),
  dependencies: samples_window_dep,
)
