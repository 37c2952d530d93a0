console_sdk_include = include_directories('include')

console_compiler_dep = declare_dependency(
  link_with: static_library(
    'csim-compiler',
    'src/compiler.c',
    include_directories: console_sdk_include,
    pic: true,
  ),
  include_directories: console_sdk_include,
)
