# Sets `dxc_path` to the DXC that compiles Lantern's shaders, or to '' if there is none.
print_variable = [python, '-c', 'import os, sys; print(os.getenv(sys.argv[1], ""))']
dxc_named = get_option('dxc')
if dxc_named == ''
  dxc_named = run_command(print_variable, 'LANTERN_DXC', check: true).stdout().strip()
endif
vulkan_sdk = run_command(print_variable, 'VULKAN_SDK', check: true).stdout().strip()
if dxc_named != ''
  dxc = find_program(dxc_named, native: true)
else
  dxc = find_program('dxc', vulkan_sdk == '' ? [] : vulkan_sdk / 'bin/dxc', native: true, required: false)
endif
dxc_path = dxc.found() ? dxc.full_path() : ''

if on_windows and 'd3d12' in backend_names and not dxc.found()
  error(
    'The Direct3D 12 backend for Windows ships DXIL, which needs DXC. Put dxc on PATH (the Windows',
    'and Vulkan SDKs have it), name it with -Ddxc=PATH, or build with -Dd3d12=disabled.',
  )
endif
summary('DXC', dxc.found() ? dxc_path : 'none, so there is no DXIL; name one with -Ddxc=PATH', section: 'Shaders')

dxc_under_wine = false
if meson.is_cross_build() or on_windows
  subdir_done()
endif

# lantern-shaderc looks for dxc/dxc beside itself, and once installed in ../libexec/lantern.
dxc_link = meson.current_build_dir() / '../compiler/dxc/dxc'
if not dxc.found()
  run_command('rm', '-f', dxc_link, check: true)
  subdir_done()
endif
dxc_file = run_command('realpath', dxc_path, check: true).stdout().strip()
run_command('mkdir', '-p', fs.parent(dxc_link), check: true)
run_command('ln', '-sf', dxc_file, dxc_link, check: true)

# Only what setup.sh made is ours to install.
dxc_under_wine = fs.exists(fs.parent(dxc_file) / 'lantern.stamp')
if dxc_under_wine
  install_subdir(
    fs.parent(dxc_file),
    install_dir: fs.parent(get_option('bindir')) / 'libexec/lantern/dxc',
    strip_directory: true,
  )
endif
