# Headers inside the library are named from this folder: "scene/scene_data.h".
renderer_include = include_directories('include')
renderer_private_include = include_directories('.')

renderer_sources = files(
  'formats/xml.c',
)
renderer_private_deps = [
  cjson_dep,
  dependency('cglm', include_type: 'system').partial_dependency(compile_args: true, includes: true),
  dependency('expat', include_type: 'system'),
  math_dep,
  stb_dep,
  threads_dep,
]

renderer_lib = library(
  'lantern-renderer',
  renderer_sources,
  include_directories: [renderer_include, renderer_private_include],
  dependencies: renderer_private_deps,
  install: true,
)
renderer_dep = declare_dependency(link_with: renderer_lib, include_directories: renderer_include)

install_subdir('include/lantern', install_dir: get_option('includedir'))
pkgconfig.generate(renderer_lib, description: 'A forward and deferred renderer on lantern-rhi')
meson.override_dependency('lantern-renderer', renderer_dep)
