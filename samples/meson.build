subdir('common')
subdir('replay')
if get_option('renderer')
  subdir('demo')
  subdir('gallery')
  subdir('inspector')
  subdir('viewer')
endif
if glfw_dep.found()
  subdir('triangle')
endif
