# glslang is C++ behind its C interface.
add_languages('cpp', native: false)

shaderc_sources = files(
  '../../rhi/src/shader_package.c',
  'base.c',
  'block_layout.c',
  'cross.c',
  'external.c',
  'frontend.c',
  'glsl.c',
  'hlsl.c',
  'hlsl_buffers.c',
  'layered_images.c',
  'main.c',
  'package.c',
  'portability.c',
  'reflect_bindings.c',
  'reflect_interface.c',
  'reflection_json.c',
  'source.c',
  'spirv_module.c',
)
# A system's glslang has no pkg-config file for this part; the wrap's library includes it.
glslang_limits_dep = cc.find_library('glslang-default-resource-limits', required: false)
shaderc_deps = [
  dependency('glslang', include_type: 'system'),
  dependency('spirv', include_type: 'system'),
  glslang_limits_dep,
  dependency('spirv-cross-c-shared', include_type: 'system'),
  cjson_dep,
  os_dep,
  console_compiler_dep,
]

hlsl_compiler_dep = on_windows ? cc.find_library('d3dcompiler', required: false) : vkd3d_dep
if hlsl_compiler_dep.found()
  shaderc_sources += files('dxbc.c')
  shaderc_deps += declare_dependency(
    dependencies: hlsl_compiler_dep,
    compile_args: '-DSHADERC_HAS_DXBC',
  )
else
  message('lantern-shaderc leaves out the dxbc target: it found no HLSL compiler (vkd3d)')
endif

shaderc = executable(
  'lantern-shaderc',
  shaderc_sources,
  utf8_manifest,
  include_directories: [rhi_include, shader_package_include],
  dependencies: shaderc_deps,
  link_language: 'cpp',
  install: true,
)
meson.override_find_program('lantern-shaderc', shaderc)
