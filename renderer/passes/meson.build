# Each program of programs.h: its source in shaders/, then its macros.
programs = {
  'antialias': ['antialias'],
  'bloom_down': ['bloom'],
  'bloom_up': ['bloom', 'UP'],
  'brdf_table': ['brdf_table'],
  'clear_depth': ['clear_depth'],
  'copy': ['copy'],
  'debug_view': ['debug_view'],
  'decal': ['decal'],
  'decal_clear': ['decal_clear'],
  'deform': ['deform'],
  'depth': ['depth'],
  'depth_cutout': ['depth_cutout'],
  'environment_filter': ['environment_filter'],
  'environment_from_cube': ['environment_cube', 'CUBE'],
  'environment_from_panorama': ['environment_cube'],
  'glow': ['glow'],
  'gouraud': ['gouraud'],
  'halo_fade': ['halo_fade'],
  'light_image': ['light_image'],
  'material_tiles': ['material_tiles'],
  'mipmap_rgba32f': ['mipmap', 'FORMAT=rgba32f'],
  'mipmap_rgba8': ['mipmap', 'FORMAT=rgba8'],
  'occlusion': ['occlusion'],
  'occlusion_blur': ['occlusion_blur'],
  'present': ['present'],
  'present_srgb': ['present', 'DECODES'],
  'resolve': ['resolve'],
  'scatter': ['scatter'],
  'sky_cube': ['sky', 'CUBE'],
  'sky_panorama': ['sky'],
  'splat': ['splat'],
  'sprite': ['translucent', 'QUADS'],
  'sprite_bend': ['translucent', 'QUADS', 'BEND'],
  'sprite_halo': ['translucent', 'QUADS', 'HALO'],
  'sprite_sheen': ['translucent', 'QUADS', 'SHEEN'],
  'tonemap_rgba32f': ['tonemap', 'FORMAT=rgba32f'],
  'tonemap_rgba8': ['tonemap', 'FORMAT=rgba8'],
  'translucent': ['translucent'],
  'translucent_bend': ['translucent', 'BEND'],
  'translucent_sheen': ['translucent', 'SHEEN'],
  'unlit': ['unlit'],
  'visibility': ['visibility', 'POSITION_ONLY'],
  'visibility_cutout': ['visibility', 'CUTOUT'],
  'wireframe': ['wireframe'],
}
foreach model : ['pbr', 'phong', 'amnesia']
  macro = 'MODEL=MODEL_' + model.to_upper()
  programs += {
    f'deferred_@model@': ['deferred', macro],
    f'forward_@model@': ['forward', macro],
    f'forward_@model@_extended': ['forward', macro, 'EXTENDED'],
    f'gbuffer_@model@': ['gbuffer_fill', macro],
    f'gbuffer_@model@_extended': ['gbuffer_fill', macro, 'EXTENDED'],
    f'resolve_@model@': ['gbuffer_resolve', macro],
    f'resolve_@model@_extended': ['gbuffer_resolve', macro, 'EXTENDED'],
  }
endforeach

shader_folder = meson.current_source_dir() / '../../shaders'
package_includes = []
program_recipes = [] # with which the viewer compiles an edited one
foreach name, recipe : programs
  macros = []
  foreach word : recipe
    macros += word == recipe[0] ? [] : ['-D', word]
  endforeach
  arguments = ['-I', shader_folder / 'include', '--name', name + '_package', macros]
  words = macros + own_dxbc_args
  options = words.length() > 0 ? '"' + '", "'.join(words) + '"' : 'NULL'
  program_recipes += '{"@0@", "@1@.glsl", {@2@}},'.format(name, recipe[0], options)
  renderer_sources += custom_target(
    input: shader_folder / recipe[0] + '.glsl',
    output: name + '_package.h',
    depfile: name + '_package.d',
    command: [shaderc, shaderc_args, arguments],
  )
  package_includes += f'#include "@name@_package.h"'
endforeach
configure_file(
  input: 'packages.h.in',
  output: 'packages.h',
  configuration: {'INCLUDES': '\n'.join(package_includes)},
)

renderer_sources += files(
  'bindings.c',
  'clusters.c',
  'culling.c',
  'decals.c',
  'deferred.c',
  'deform.c',
  'draws.c',
  'fog.c',
  'forward.c',
  'geometry.c',
  'gpu.c',
  'graph.c',
  'graph_run.c',
  'instance_groups.c',
  'instances.c',
  'lanes.c',
  'light_images.c',
  'light_layers.c',
  'lights.c',
  'materials.c',
  'mirror.c',
  'occluders.c',
  'occlusion.c',
  'overrides.c',
  'pipelines.c',
  'post.c',
  'programs.c',
  'renderer.c',
  'shadow_views.c',
  'shadows.c',
  'sky_light.c',
  'splats.c',
  'sprite_meshes.c',
  'sprites.c',
  'textures.c',
  'translucents.c',
  'viewpoint.c',
  'visibility.c',
  'wireframe.c',
)
renderer_private_deps += [
  # Not rhi_dep, which would put this build's paths into the pkg-config file.
  declare_dependency(link_with: rhi_lib, include_directories: rhi_include),
  declare_dependency(include_directories: include_directories('../../shaders/include')),
]
