atmosphere_test = executable(
  'test_atmosphere',
  'map_fixture.c',
  'test_air.c',
  'test_lights.c',
  'test_surfaces.c',
  'test_translucents.c',
  dependencies: [render_fixture_dep, os_dep],
)
foreach backend : drawing_backends
  test(
    f'maps on @backend@',
    atmosphere_test,
    args: meson.current_build_dir() / f'@backend@-mod',
    env: {'LANTERN_BACKEND': backend},
    suite: ['atmosphere', slow_on.get(backend, [])],
    timeout: 900,
  )
endforeach
