xlib_dep = dependency('x11', required: false, include_type: 'system')
if not (has_inspector and xlib_dep.found())
  subdir_done()
endif

test(
  'window',
  python,
  args: [
    files('test_window.py'),
    lantern,
    faulty_backend,
    executable('drop', 'drop.c', dependencies: xlib_dep),
    drawing_backends,
  ],
  env: python_test_env,
  depends: demo_level,
  suite: ['window', 'slow'],
  priority: 8,
  timeout: 1200,
)

test(
  'inspector',
  lantern,
  args: ['diff', '--validate', '--list', files('inspector.json')],
  suite: ['diffs', 'slow'],
  timeout: 900,
)
