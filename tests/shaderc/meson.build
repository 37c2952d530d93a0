if not meson.is_cross_build()
  test('shaderc', python, args: [files('test_shaderc.py'), shaderc], suite: 'shaderc', timeout: 600)
endif

language_backends = []
foreach name : backend_names
  language_backends += name == 'null' or (name == 'd3d12' and dxc_path == '') ? [] : [name]
endforeach
run_shaders = executable('run-shaders', 'run_shaders.c', dependencies: rhi_dep)
foreach name : ['language', 'cases', 'miscompiles', 'rays']
  test(
    name,
    python,
    args: ['-B', files(f'test_@name@.py'), shaderc, run_shaders, language_backends],
    suite: 'shaderc',
    timeout: 600,
  )
endforeach
if dxc_path != ''
  test(
    'generated programs',
    python,
    args: ['-B', files('hunt.py'), shaderc, run_shaders, language_backends, '--seeds', '0-24,35,46,10140'],
    suite: ['shaderc', 'slow'],
    timeout: 600,
  )
endif

spirv_as = find_program('spirv-as', required: false)
spirv_val = find_program('spirv-val', required: false)
if spirv_as.found() and spirv_val.found() and not on_windows
  patch_spirv = executable(
    'patch-spirv',
    'patch_spirv.c',
    include_directories: [rhi_include, backend_common_include],
    link_with: backend_common_lib,
  )
  test(
    'lavapipe patches',
    python,
    args: [files('test_lavapipe.py'), patch_spirv, spirv_as.full_path(), spirv_val.full_path()],
    suite: 'shaderc',
  )
endif
