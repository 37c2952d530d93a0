record_capture = executable(
  'record-capture',
  'record.c',
  embed_shader.process('paint.glsl', 'shape.glsl'),
  dependencies: rhi_dep,
)
test(
  'replay',
  python,
  args: [files('test_replay.py'), lantern_replay, record_capture, faulty_backend, drawing_backends],
  env: python_test_env,
  suite: 'replay',
  timeout: 600,
)
test(
  'captures of the kit',
  python,
  args: [files('test_kit_captures.py'), lantern_replay, conform, faulty_backend, drawing_backends],
  env: python_test_env,
  suite: 'replay',
  timeout: 600,
)
