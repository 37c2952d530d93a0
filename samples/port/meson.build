# A project of its own: copy this folder anywhere. It needs only Lantern's installed headers.
project('lantern-backend-template', 'c', default_options: ['c_std=c11'])

shared_module(
  'lantern-backend-template',
  'device.c',
  'memory.c',
  'queue.c',
  'unported.c',
  name_prefix: '',
  dependencies: dependency('lantern-rhi').partial_dependency(compile_args: true, includes: true),
  gnu_symbol_visibility: 'hidden',
)
