subdir('common')
if get_option('renderer')
  subdir('viewer')
endif
