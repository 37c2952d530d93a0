# Defines `vkd3d_dep`, which the shader compiler uses too, and for a private vkd3d
# `vkd3d_installed_libs`: where a pkg-config file finds its installed copy.
vkd3d_version = '>=2.1'
vkd3d_dep = dependency('', required: false)
vkd3d_installed_libs = []
vkd3d_is_private = false
if on_windows
  subdir_done()
endif

vkd3d_system = []
foreach name : ['libvkd3d-utils', 'libvkd3d', 'libvkd3d-shader']
  vkd3d_system += dependency(name, version: vkd3d_version, include_type: 'system', required: false)
endforeach
if vkd3d_system[0].found() and vkd3d_system[1].found() and vkd3d_system[2].found()
  vkd3d_dep = declare_dependency(dependencies: vkd3d_system)
  subdir_done()
endif
if get_option('vkd3d_prefix') == ''
  subdir_done()
endif

vkd3d_is_private = true
vkd3d_usr = get_option('vkd3d_prefix') / 'usr'
vkd3d_multiarch = run_command(cc.cmd_array(), '-print-multiarch', check: true).stdout().strip()
vkd3d_archives = []
foreach name : ['vkd3d-utils', 'vkd3d', 'vkd3d-shader']
  archive = vkd3d_usr / 'lib' / vkd3d_multiarch / 'lib@0@.a'.format(name)
  if not fs.is_file(archive)
    error('vkd3d_prefix does not hold the unpacked libvkd3d-dev package: no', archive)
  endif
  vkd3d_archives += archive
  vkd3d_installed_libs += '${libdir}/lantern' / fs.name(archive)
endforeach
install_data(vkd3d_archives, install_dir: get_option('libdir') / 'lantern')
install_data(
  vkd3d_usr / 'share/doc/libvkd3d-dev/copyright',
  rename: 'vkd3d-copyright',
  install_dir: get_option('libdir') / 'lantern',
)

vkd3d_forwards = []
if not cc.has_function('__isoc23_strtol')
  vkd3d_forwards = static_library(
    'vkd3d-glibc',
    'glibc_forwards.c',
    install: true,
    install_dir: get_option('libdir') / 'lantern',
  )
  vkd3d_installed_libs += '${libdir}/lantern/libvkd3d-glibc.a'
endif
vkd3d_installed_libs += [math_dep, threads_dep, dl_dep]

vkd3d_include_arg = '-isystem' + vkd3d_usr / 'include/vkd3d'
vkd3d_dep = declare_dependency(
  compile_args: vkd3d_include_arg,
  link_args: vkd3d_archives,
  link_with: vkd3d_forwards,
  dependencies: [math_dep, threads_dep, dl_dep],
)
