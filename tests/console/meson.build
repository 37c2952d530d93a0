if 'console' not in backend_names
  subdir_done()
endif

console_test_deps = [cmocka_dep, console_sdk_dep, console_compiler_dep]
console_fixture = static_library('console-fixture', 'fixture.c', dependencies: console_test_deps)
console_tests = {'barriers': [], 'drawing': [], 'intervals': [], 'memory': [], 'queues': []}

console_x11_dep = dependency('x11', required: get_option('tests'), include_type: 'system')
if console_x11_dep.found()
  console_tests += {'swapchain': [console_x11_dep]}
endif

foreach name, deps : console_tests
  test(
    'simulator ' + name,
    executable(
      'test-console-' + name,
      'test_' + name + '.c',
      c_args: '-DFIXTURE_FOLDER="@0@"'.format(meson.current_source_dir() / 'fixtures'),
      link_with: console_fixture,
      dependencies: [console_test_deps, deps],
    ),
    suite: 'console',
    timeout: 300,
  )
endforeach

test(
  'backend',
  executable(
    'test-console-backend',
    'test_backend.c',
    include_directories: console_sdk_include,
    dependencies: [rhi_dep, cmocka_dep],
  ),
  suite: 'console',
  timeout: 300,
)

# The same sources as a stranger's port would be: a module that links nothing of the RHI's.
console_module = shared_module(
  'lantern-backend-outside-console',
  console_sources,
  c_args: '-DRHI_BACKEND_MODULE',
  include_directories: rhi_include,
  dependencies: console_sdk_dep,
  gnu_symbol_visibility: 'hidden',
  link_args: get_option('b_sanitize') == 'none' ? ['-Wl,--no-undefined'] : [],
)
test(
  'conformance as an outside module',
  conform,
  args: ['--backend', console_module.full_path()],
  depends: console_module,
  suite: ['console', 'slow'],
  timeout: 900,
)
