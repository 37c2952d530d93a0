test(
  'samples',
  python,
  args: [files('test_samples.py'), lantern, glfw_dep.found() ? [triangle] : []],
  env: python_test_env,
  suite: 'samples',
  timeout: 900,
)
if ccd_dep.found()
  test(
    'kick',
    executable('test_kick', 'test_kick.c', dependencies: [cmocka_dep, gallery_dep, math_dep]),
    suite: 'samples',
    timeout: 300,
  )
endif
