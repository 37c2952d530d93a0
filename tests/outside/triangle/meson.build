project('triangle', 'c', default_options: ['c_std=c11'])

triangle = executable('triangle', 'triangle.c', dependencies: dependency('lantern-rhi'))
custom_target(
  input: 'triangle.glsl',
  output: 'triangle.lsp',
  command: [find_program('lantern-shaderc'), '@INPUT@', '-o', '@OUTPUT@'],
  build_by_default: true,
)
