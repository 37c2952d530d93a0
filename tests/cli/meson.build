test('layers', python, args: files('test_layers.py'), suite: 'cli', timeout: 120)
test(
  'command line',
  python,
  args: [files('test_cli.py'), lantern, lantern_replay, faulty_backend, drawing_backends],
  env: python_test_env,
  depends: demo_level,
  suite: ['cli', 'slow'],
  timeout: 900,
)
test(
  'outputs',
  python,
  args: [files('test_outputs.py'), lantern, lantern_replay, shaderc, conform, faulty_backend],
  env: python_test_env,
  suite: 'cli',
  timeout: 300,
)
