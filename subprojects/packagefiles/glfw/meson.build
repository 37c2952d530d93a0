project(
  'glfw',
  'c',
  version: '3.3.8',
  license: 'Zlib',
  default_options: ['warning_level=0', 'werror=false'],
)

cc = meson.get_compiler('c')
sources = [
  'src/context.c',
  'src/egl_context.c',
  'src/init.c',
  'src/input.c',
  'src/monitor.c',
  'src/osmesa_context.c',
  'src/vulkan.c',
  'src/window.c',
]
if host_machine.system() == 'windows'
  args = ['-D_GLFW_WIN32', '-DUNICODE']
  deps = [cc.find_library('gdi32')]
  sources += [
    'src/wgl_context.c',
    'src/win32_init.c',
    'src/win32_joystick.c',
    'src/win32_monitor.c',
    'src/win32_thread.c',
    'src/win32_time.c',
    'src/win32_window.c',
  ]
else
  args = ['-D_GLFW_X11']
  deps = [dependency('dl'), dependency('threads'), dependency('x11'), cc.find_library('m')]
  # GLFW loads these at run time.
  foreach name : ['xcursor', 'xi', 'xinerama', 'xrandr']
    deps += dependency(name).partial_dependency(compile_args: true)
  endforeach
  sources += [
    'src/glx_context.c',
    'src/linux_joystick.c',
    'src/posix_thread.c',
    'src/posix_time.c',
    'src/x11_init.c',
    'src/x11_monitor.c',
    'src/x11_window.c',
    'src/xkb_unicode.c',
  ]
endif
lib = static_library(
  'glfw',
  sources,
  c_args: args,
  dependencies: deps,
  override_options: 'c_std=none',
)
meson.override_dependency(
  'glfw3',
  declare_dependency(link_with: lib, include_directories: 'include'),
)
