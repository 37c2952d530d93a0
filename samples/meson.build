subdir('common')
subdir('replay')
if get_option('renderer')
  subdir('demo')
  subdir('viewer')
endif
