project('volk', version: '1.3.239', license: 'MIT')

# Lantern uses only the header.
headers = include_directories('.', is_system: true)
meson.override_dependency(
  'volk',
  declare_dependency(include_directories: headers, dependencies: dependency('vulkan-headers')),
)
