# The generator has to run here, so a cross build has no demo level.
demo_level = []
if meson.is_cross_build()
  subdir_done()
endif

make_demo_level = executable(
  'make-demo-level',
  'architecture.c',
  'collada.c',
  'dressing.c',
  'effects.c',
  'entity.c',
  'finishes.c',
  'furniture.c',
  'glazing.c',
  'image.c',
  'lamps.c',
  'light_images.c',
  'lighting.c',
  'main.c',
  'map.c',
  'material.c',
  'mesh.c',
  'msh.c',
  'noise.c',
  'output.c',
  'particles.c',
  'rooms.c',
  'stone.c',
  'translucents.c',
  c_args: cc.get_supported_arguments('-Wno-unused-function'), # stb's, once they are static
  dependencies: [
    math_dep,
    samples_common_dep,
    stb_dep.partial_dependency(compile_args: true, includes: true),
  ],
  override_options: ['optimization=2'],
)

demo_folder = meson.current_build_dir() / 'level'
demo_level = custom_target(
  'demo-level',
  command: [make_demo_level, demo_folder],
  output: 'level.stamp',
  capture: true,
  build_by_default: true,
)
meson.add_install_script(python, files('install.py'), demo_folder, get_option('datadir') / 'lantern/demo')
