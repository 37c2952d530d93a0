subdir('sdk')
