subdir('common')
subdir('replay')
if get_option('renderer')
  subdir('viewer')
endif
