project('cglm', version: '0.8.8', license: 'MIT')

meson.override_dependency('cglm', declare_dependency(include_directories: 'include'))
