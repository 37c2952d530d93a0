fixture = static_library('fixture', 'fixture.c', dependencies: [cmocka_dep, renderer_dep])
overlay_files = meson.current_source_dir() / 'files'

foreach name : ['sprites', 'fonts']
  program = executable(
    f'test_@name@',
    f'test_@name@.c',
    link_with: fixture,
    dependencies: [cmocka_dep, renderer_internals_dep],
  )
  foreach backend : drawing_backends
    test(
      f'@name@ on @backend@',
      program,
      env: {'LANTERN_BACKEND': backend},
      workdir: overlay_files,
      suite: 'overlay',
      timeout: 300,
    )
  endforeach
  if name == 'fonts'
    test('font data', program, args: 'data', env: {'LANTERN_BACKEND': 'null'}, suite: 'overlay')
  endif
endforeach

if get_option('samples')
  benchmark(
    'sprites',
    executable('sprite-benchmark', 'benchmark.c', dependencies: [renderer_dep, samples_common_dep]),
    suite: 'overlay',
    timeout: 300,
  )
endif
