project('volk', version: '1.3.239', license: 'MIT')

# Lantern uses only the header.
meson.override_dependency(
  'volk',
  declare_dependency(include_directories: '.', dependencies: dependency('vulkan-headers')),
)
