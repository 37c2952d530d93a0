compatibility_args = cc.get_supported_arguments('-Wno-unused-parameter')

foreach release : ['1.0']
  programs = release / 'programs'
  folder = meson.current_source_dir() / release

  built = [
    custom_target(
      input: release / 'files/material.glsl',
      output: f'material-@release@.lsp',
      depfile: f'material-@release@.d',
      command: [shaderc, shaderc_args, '-I', meson.project_source_root() / 'shaders/include'],
    ),
  ]
  foreach name, include : {'released': include_directories(release / 'include'), 'current': rhi_include}
    built += shared_module(
      f'module-@release@-@name@',
      programs / 'module.c',
      name_prefix: '',
      include_directories: include,
      c_args: compatibility_args,
      gnu_symbol_visibility: 'hidden',
    )
  endforeach

  rhi_program = executable(
    f'rhi-@release@',
    [programs / 'check.c', programs / 'rhi_capture.c', programs / 'rhi_frame.c', programs / 'rhi_main.c'],
    c_args: compatibility_args,
    dependencies: rhi_dep,
  )
  renderer_program = executable(
    f'renderer-@release@',
    [programs / 'check.c', programs / 'ln_drawing.c', programs / 'ln_main.c', programs / 'ln_scene.c', programs / 'ln_script.c'],
    c_args: compatibility_args,
    dependencies: [math_dep, renderer_dep],
  )

  test(
    f'headers of @release@',
    python,
    args: [files('test_headers.py'), folder, meson.project_version(), cc.cmd_array()],
    env: python_test_env,
    suite: 'compatibility',
    timeout: 300,
  )
  test(
    f'programs and files of @release@',
    python,
    args: [
      files('test_release.py'),
      folder,
      meson.current_build_dir(),
      [rhi_program, renderer_program],
      [lantern, lantern_replay, lantern_bench, conform, shaderc],
    ],
    env: python_test_env,
    depends: built,
    suite: 'compatibility',
    timeout: 900,
  )
endforeach
