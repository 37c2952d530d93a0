version = meson.project_version().split('.')
configure_file(
  input: '../build_info.h.tmpl',
  output: 'build_info.h',
  configuration: {'major': version[0], 'minor': version[1], 'patch': version[2], 'flavor': ''},
)
