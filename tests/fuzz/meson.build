# libFuzzer targets; docs/models.md says how to run them. Without -Dfuzz they are only compiled.
fuzz_targets = {
  'amnesia-mesh': ['amnesia_mesh.c', []],
  'bmfont': ['bmfont.c', []],
  'dds': ['dds.c', []],
  'lmat': ['material_script.c', []],
  'mtl': ['mtl.c', []],
  'shader-package': [['shader_package.c', '../../rhi/src/shader_package.c'], []],
}
foreach extension : ['dae', 'gltf', 'lscene', 'obj']
  fuzz_targets += {extension: ['model.c', '-DFUZZ_NAME="fuzz.@0@"'.format(extension)]}
endforeach
foreach file : [
  'assets/bent.dae',
  'assets/cached.msh',
  'assets/flame.mat',
  'assets/lamp.ent',
  'assets/rise.anm',
  'assets/sparks.ps',
  'custom_stories/story/maps/room.map',
  'resources.cfg',
]
  fuzz_targets += {'amnesia-' + file.split('.')[1]: ['amnesia.c', '-DFUZZ_NAME="@0@"'.format(file)]}
endforeach

foreach name, target : fuzz_targets
  build_target(
    'fuzz-' + name,
    target[0],
    target_type: get_option('fuzz') ? 'executable' : 'static_library',
    c_args: target[1],
    include_directories: [rhi_include, shader_package_include],
    link_args: get_option('fuzz') ? '-fsanitize=fuzzer' : [],
    dependencies: renderer_internals_dep,
  )
endforeach
