viewer_sources = files(
  'backends.c',
  'bench.c',
  'diff.c',
  'diff_frames.c',
  'diff_list.c',
  'diff_report.c',
  'diff_results.c',
  'gpu.c',
  'info.c',
  'json.c',
  'main.c',
  'options.c',
  'render.c',
  'samples.c',
  'save.c',
  'stage.c',
  'still.c',
  'studio.c',
  'terminal.c',
  'workload.c',
)
viewer_deps = [cjson_dep, gallery_dep, inspector_dep, math_dep, renderer_dep, rhi_dep, samples_common_dep]

# Relative to the program, so that an installed tree can be moved.
viewer_args = ['-DINSTALLED_DEMO_FOLDER="../@0@/lantern/demo"'.format(get_option('datadir'))]

if glfw_dep.found()
  viewer_sources += files(
    'actions.c',
    'camera.c',
    'devices.c',
    'input.c',
    'notice.c',
    'reload.c',
    'renderer_shaders.c',
    'samples_window.c',
    'shader_source.c',
    'shrink.c',
    'view.c',
  )
  configure_file(
    input: 'programs.h.in',
    output: 'programs.h',
    configuration: {'RECIPES': '\n'.join(program_recipes)},
  )
  viewer_deps += samples_window_dep
  viewer_args += [
    '-DHAS_WINDOW',
    '-DINSTALLED_SHADER_FOLDER="../@0@/lantern/shaders"'.format(get_option('datadir')),
    '-DSOURCE_SHADER_FOLDER="@0@"'.format(meson.project_source_root() / 'shaders'),
  ]
endif

lantern = executable(
  'lantern',
  viewer_sources,
  utf8_manifest,
  c_args: viewer_args,
  dependencies: viewer_deps,
  link_depends: knot, # as a source, it would be taken for an object file
  install: true,
)

# All that `./dev run` needs.
alias_target('viewer', lantern, demo_level)
