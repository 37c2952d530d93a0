project('stb', version: '0.0', license: 'MIT')

meson.override_dependency('stb', declare_dependency(include_directories: '.'))
