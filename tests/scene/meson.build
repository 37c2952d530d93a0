test(
  'scene',
  executable('scene_test', 'scene_test.c', dependencies: [renderer_internals_dep, cmocka_dep]),
  suite: 'scene',
  timeout: 300,
)
benchmark('scene', executable('scene_benchmark', 'benchmark.c', dependencies: renderer_dep))

test(
  'raycast',
  executable(
    'raycast_test',
    ['raycast_test.c', '../conform/reference/bptc.c', '../conform/reference/texel.c'],
    dependencies: [renderer_internals_dep, cmocka_dep],
  ),
  suite: 'scene',
  timeout: 300,
)
benchmark(
  'raycast',
  executable('raycast_benchmark', 'raycast_benchmark.c', dependencies: [renderer_dep, math_dep]),
)
