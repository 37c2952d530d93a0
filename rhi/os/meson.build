# What Lantern needs from the operating system, for every layer. It is not installed by itself:
# lantern-rhi holds it.
os_include = include_directories('include')
os_lib = static_library(
  'lantern-os',
  'output.c',
  'run_files.c',
  'text.c',
  on_windows ? 'file_win32.c' : 'file_posix.c',
  include_directories: os_include,
)
os_dep = declare_dependency(link_with: os_lib, include_directories: os_include)
