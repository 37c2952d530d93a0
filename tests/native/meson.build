native_test = executable(
  'test_native',
  'd3d12.c',
  'sharing.c',
  'vulkan.c',
  c_args: d3d12_args,
  include_directories: d3d12_backend_include,
  dependencies: [rhi_dep, volk_dep, d3d12_deps, dl_dep, cmocka_dep],
)
test(
  'native interop',
  python,
  args: [files('test_native.py'), native_test, lantern_replay],
  env: python_test_env,
  suite: 'rhi',
  timeout: 300,
)
