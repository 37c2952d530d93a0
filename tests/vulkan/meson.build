test(
  'batch',
  executable(
    'test-batch',
    'test_batch.c',
    embed_shader.process('batch_storage.glsl', 'batch_stream.glsl'),
    dependencies: [rhi_internals_dep, cmocka_dep],
  ),
  args: backend_names,
  suite: 'vulkan',
  timeout: 300,
)

if 'vulkan' not in backend_names or on_windows
  subdir_done()
endif

test(
  'drivers',
  executable(
    'test-vulkan-drivers',
    'test_drivers.c',
    include_directories: vulkan_backend_include,
    dependencies: [rhi_dep, volk_dep, cmocka_dep],
  ),
  suite: 'vulkan',
  timeout: 300,
)

vulkan_x11_dep = dependency('x11', required: get_option('tests'), include_type: 'system')
if vulkan_x11_dep.found()
  test(
    'window states',
    executable(
      'test-vulkan-window-states',
      'test_window_states.c',
      include_directories: vulkan_backend_include,
      dependencies: [rhi_dep, volk_dep, cmocka_dep, vulkan_x11_dep],
    ),
    suite: 'vulkan',
    timeout: 300,
  )
endif

stuck_backend = shared_module(
  'stuck-backend',
  'stuck_backend.c',
  include_directories: [rhi_include, vulkan_backend_include],
  link_with: [vulkan_backend_lib, backend_common_lib],
  dependencies: volk_dep,
)
test(
  'bench',
  python,
  args: [files('test_bench.py'), lantern_bench, stuck_backend, backend_names],
  suite: ['vulkan', 'slow'],
  timeout: 600,
)

wayland_dep = dependency('wayland-client', required: false, include_type: 'system')
weston = find_program('weston', required: false)
if wayland_dep.found() and weston.found()
  wayland_test = executable(
    'test-wayland',
    'test_wayland.c',
    dependencies: [rhi_dep, wayland_dep, cmocka_dep],
  )
  foreach backend : 'console' in backend_names ? ['vulkan', 'console'] : ['vulkan']
    test(
      'wayland',
      python,
      args: [files('with_weston.py'), weston.full_path(), wayland_test, backend],
      suite: backend,
      timeout: 300,
    )
  endforeach
endif
