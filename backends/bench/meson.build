# lantern-bench lives here because it holds hand-written code for each native API to compare with.
bench_shaders = [
  embed_shader.process('draw.glsl'),
  embed_shader.process('draw_batched.glsl'),
  embed_shader.process('draw_bindless.glsl'),
  embed_shader.process('trace.glsl', extra_args: ['--without', 'dxbc']),
]
bench_sources = files(
  'draws.c',
  'main.c',
  'measure.c',
  'ray_work.c',
  'rays.c',
  'rhi_variants.c',
  'stage.c',
  'uploads.c',
  'workload.c',
)
bench_deps = [rhi_dep, cjson_dep, os_program_dep, math_dep]
bench_args = []

if 'vulkan' in backend_names
  bench_sources += files('raw_vulkan.c')
  bench_deps += volk_dep
  bench_args += '-DBENCH_HAS_VULKAN'
endif

# lantern-shaderc has no stages for ray pipelines.
glslang = find_program('glslangValidator', native: true, required: false)
if 'vulkan' in backend_names and glslang.found()
  foreach stage : ['rgen', 'rmiss', 'rchit']
    bench_shaders += custom_target(
      input: 'raw_rays.glsl',
      output: f'raw_rays.@stage@.h',
      depend_files: 'ray_records.glsl',
      command: [glslang, '--quiet', '--target-env', 'vulkan1.2', '-S', stage, '-D' + stage.to_upper()]
      + ['--vn', stage + '_code', '-o', '@OUTPUT@', '@INPUT@'],
    )
  endforeach
  bench_sources += files('raw_rays.c')
  bench_args += '-DBENCH_HAS_RAY_PIPELINE'
endif
if 'd3d12' in backend_names
  bench_sources += files('raw_d3d12.c')
  bench_deps += on_windows ? [cc.find_library('d3d12'), cc.find_library('d3dcompiler')] : vkd3d_dep
  bench_args += '-DBENCH_HAS_D3D12'
endif

bench_peers = get_option('bench_peers')
if bench_peers != ''
  bench_shaders += embed_shader.process('draw_sdl.glsl')
  bench_sources += files('peer_sdl.c', 'peer_wgpu.c')
  bench_deps += declare_dependency(
    compile_args: '-idirafter' + bench_peers / 'include',
    dependencies: [
      cc.find_library('SDL3', dirs: bench_peers / 'lib'),
      cc.find_library('wgpu_native', dirs: bench_peers / 'lib'),
    ],
  )
  bench_args += '-DBENCH_HAS_PEERS'
endif

lantern_bench = executable(
  'lantern-bench',
  bench_sources,
  utf8_manifest,
  bench_shaders,
  c_args: bench_args,
  include_directories: shader_package_include,
  dependencies: bench_deps,
  install: true,
)
