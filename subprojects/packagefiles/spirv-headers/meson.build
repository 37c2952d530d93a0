project('spirv-headers', version: '1.3.239', license: 'MIT')

headers = include_directories('include', is_system: true)
# SPIRV-Tools makes its tables from the grammars in this folder.
registry = meson.current_source_dir() / 'include/spirv'
meson.override_dependency('SPIRV-Headers', declare_dependency(include_directories: headers))
