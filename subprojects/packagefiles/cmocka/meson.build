project(
  'cmocka',
  'c',
  version: '1.1.5',
  license: 'Apache-2.0',
  default_options: ['warning_level=0', 'werror=false'],
)

args = ['-DHAVE_INTTYPES_H', '-DHAVE_SIGNAL_H', '-DHAVE_SNPRINTF', '-DHAVE_VSNPRINTF']
if host_machine.system() != 'windows'
  args += ['-DHAVE_GCC_THREAD_LOCAL_STORAGE', '-DHAVE_SIGLONGJMP', '-DHAVE_STRINGS_H']
endif
lib = static_library(
  'cmocka',
  'src/cmocka.c',
  c_args: args,
  include_directories: 'include',
  override_options: 'c_std=none',
)
meson.override_dependency(
  'cmocka',
  declare_dependency(link_with: lib, include_directories: 'include'),
)
