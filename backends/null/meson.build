backend_names += 'null'
backend_libs += static_library(
  'lantern-backend-null',
  'backend.c',
  include_directories: rhi_include,
  c_args: cc.get_supported_arguments('-Wno-unused-parameter', '/wd4100'),
  gnu_symbol_visibility: 'hidden',
)
