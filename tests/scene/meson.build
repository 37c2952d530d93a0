test(
  'scene',
  executable('scene_test', 'scene_test.c', dependencies: [renderer_internals_dep, cmocka_dep]),
  suite: 'scene',
  timeout: 300,
)
benchmark('scene', executable('scene_benchmark', 'benchmark.c', dependencies: renderer_dep))
