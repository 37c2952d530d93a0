# Tests write their scripts and scenes into this build folder, beside these packages.
content_packages = []
foreach name, source : {
  'toon': '../../samples/materials/toon.glsl',
  'shift': 'shift.glsl',
  'stranger': '../../samples/gallery/triangle.glsl',
}
  content_packages += custom_target(
    input: source,
    output: name + '.lsp',
    depfile: name + '.d',
    command: [shaderc, shaderc_args, '-I', meson.current_source_dir() / '../../shaders/include'],
  )
endforeach

content_args = [
  '-DFILES="@0@/files/"'.format(meson.current_source_dir()),
  '-DSCRATCH="@0@/"'.format(meson.current_build_dir()),
]
foreach name : ['saving', 'scripts', 'zeros']
  program = executable(
    f'test_@name@',
    [f'test_@name@.c', 'scratch.c'],
    c_args: content_args,
    dependencies: [cmocka_dep, math_dep, renderer_dep],
  )
  test(name, program, depends: content_packages, suite: 'content', timeout: 300)
endforeach

program = executable(
  'test_drawing',
  ['test_drawing.c', 'scratch.c'],
  c_args: content_args,
  dependencies: render_fixture_dep,
)
foreach backend : drawing_backends
  test(
    f'wireframes and scripts on @backend@',
    program,
    env: {'LANTERN_BACKEND': backend},
    depends: content_packages,
    suite: ['content', slow_on.get(backend, [])],
    timeout: 600,
  )
endforeach

test('saved fields', python, args: files('test_saved_fields.py'), suite: 'content', timeout: 120)
