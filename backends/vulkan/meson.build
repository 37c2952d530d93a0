# Only volk's header is used, for its types and its per-device table. Its source defines the vk*
# names as globals, which would clash with an application's own volk or Vulkan loader.
if get_option('vulkan').disabled()
  backends_left_out += {'vulkan': 'turned off by -Dvulkan=disabled'}
  subdir_done()
endif

if cc.has_header_symbol('volk.h', 'VK_API_VERSION_1_3')
  volk_dep = declare_dependency()
else
  volk_dep = dependency('volk', required: get_option('vulkan'), allow_fallback: true, include_type: 'system')
  if not volk_dep.found()
    backends_left_out += {'vulkan': 'needs volk.h and the Vulkan 1.3 headers (libvulkan-volk-dev)'}
    subdir_done()
  endif
  volk_dep = volk_dep.partial_dependency(compile_args: true, includes: true)
endif

vulkan_backend_include = include_directories('.')
vulkan_backend_lib = static_library(
  'lantern-backend-vulkan',
  files(
    'adapter.c',
    'backend.c',
    'barrier.c',
    'binding.c',
    'commands.c',
    'copy.c',
    'device.c',
    'format.c',
    'index_alias.c',
    'instance.c',
    'memory.c',
    'mesh.c',
    'native.c',
    'pipeline.c',
    'query.c',
    'queue.c',
  'rays.c',
    'resource.c',
    'shader_features.c',
    'surface.c',
    'swapchain.c',
  'tables.c',
  ),
  include_directories: rhi_include,
  dependencies: volk_dep,
  gnu_symbol_visibility: 'hidden',
)
backend_names += 'vulkan'
backend_libs += vulkan_backend_lib
