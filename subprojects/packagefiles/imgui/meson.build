project(
  'imgui',
  'cpp',
  version: '1.86',
  license: 'MIT',
  default_options: ['warning_level=0', 'werror=false'],
)

lib = static_library(
  'imgui',
  'imgui.cpp',
  'imgui_demo.cpp',
  'imgui_draw.cpp',
  'imgui_tables.cpp',
  'imgui_widgets.cpp',
  'backends/imgui_impl_glfw.cpp',
  cpp_args: '-DGLFW_INCLUDE_NONE',
  dependencies: dependency('glfw3'),
)
meson.override_dependency(
  'imgui',
  declare_dependency(link_with: lib, include_directories: '.'),
)
