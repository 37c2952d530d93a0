if not glfw_dep.found()
  subdir_done()
endif

test(
  'window',
  python,
  args: [files('test_window.py'), lantern, drawing_backends],
  env: python_test_env,
  suite: 'window',
  timeout: 1200,
)
