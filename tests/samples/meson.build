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
if drawing_backends.length() > 0
  test(
    'post',
    executable('test_post', 'test_post.c', dependencies: [render_fixture_dep, gallery_dep]),
    env: {'LANTERN_BACKEND': drawing_backends[0]},
    suite: 'samples',
    timeout: 300,
  )
endif
