if not meson.is_cross_build()
  test('shaderc', python, args: [files('test_shaderc.py'), shaderc], suite: 'shaderc', timeout: 600)
endif

language_backends = []
foreach name : backend_names
  language_backends += name == 'null' ? [] : [name]
endforeach
test(
  'language',
  python,
  args: [
    files('test_language.py'),
    shaderc,
    executable('run-compute', 'run_compute.c', dependencies: rhi_dep),
    language_backends,
  ],
  suite: 'shaderc',
  timeout: 600,
)
