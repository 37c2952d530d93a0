project('cglm', version: '0.8.8', license: 'MIT')

headers = include_directories('include', is_system: true)
meson.override_dependency('cglm', declare_dependency(include_directories: headers))
