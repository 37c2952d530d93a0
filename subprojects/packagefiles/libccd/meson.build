project(
  'libccd',
  'c',
  version: '2.1',
  license: 'BSD-3-Clause',
  default_options: ['warning_level=0', 'werror=false'],
)

subdir('src/ccd')
args = '-DCCD_STATIC_DEFINE'
lib = static_library(
  'ccd',
  'src/ccd.c',
  'src/mpr.c',
  'src/polytope.c',
  'src/support.c',
  'src/vec3.c',
  c_args: args,
  include_directories: 'src',
  dependencies: meson.get_compiler('c').find_library('m', required: false),
)
meson.override_dependency(
  'ccd',
  declare_dependency(link_with: lib, include_directories: 'src', compile_args: args),
)
