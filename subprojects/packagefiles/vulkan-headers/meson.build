project('vulkan-headers', version: '1.3.239', license: 'Apache-2.0')

headers = include_directories('include', is_system: true)
meson.override_dependency('vulkan-headers', declare_dependency(include_directories: headers))
