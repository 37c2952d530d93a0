# Compiles the programs that the folders before this one listed in `gpu_sources`.
shader_folder = meson.current_source_dir() / '../../shaders'
program_names = []
package_includes = []
program_recipes = [] # with which the viewer compiles an edited one
foreach source, programs : gpu_sources
  renderer_sources += files('..' / source)
  foreach name, recipe : programs
    shader = source.split('/')[0] / recipe[0] + '.glsl'
    macros = []
    foreach word : recipe
      macros += word == recipe[0] ? [] : ['-D', word]
    endforeach
    arguments = ['-I', shader_folder / 'include', '--name', name + '_package', macros]
    words = macros + own_dxbc_args
    options = words.length() > 0 ? '"' + '", "'.join(words) + '"' : 'NULL'
    program_recipes += f'{"@name@", "@shader@", {@options@}},'
    renderer_sources += custom_target(
      input: shader_folder / shader,
      output: name + '_package.h',
      depfile: name + '_package.d',
      command: [shaderc, shaderc_args, arguments],
    )
    program_names += f'X(@name@)'
    package_includes += f'#include "@name@_package.h"'
  endforeach
endforeach
configure_file(
  input: 'programs.h.in',
  output: 'programs.h',
  configuration: {'PROGRAMS': ' '.join(program_names)},
)
configure_file(
  input: 'packages.h.in',
  output: 'packages.h',
  configuration: {'INCLUDES': '\n'.join(package_includes)},
)

renderer_sources += files(
  'bindings.c',
  'frame_memory.c',
  'gpu.c',
  'pipelines.c',
  'programs.c',
  'render_state.c',
  'resources.c',
  'timing.c',
  'user_shaders.c',
  'vertex_layouts.c',
)
renderer_private_deps += [
  # Not rhi_dep, which would put this build's paths into the pkg-config file.
  declare_dependency(link_with: rhi_lib, include_directories: rhi_include),
  declare_dependency(include_directories: include_directories('../../shaders/include')),
]
