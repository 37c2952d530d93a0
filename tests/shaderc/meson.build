if not meson.is_cross_build()
  test('shaderc', python, args: [files('test_shaderc.py'), shaderc], suite: 'shaderc', timeout: 600)
endif
