renderer_sources += files(
  'arena.c',
  'array.c',
  'clock.c',
  'error.c',
  'file.c',
  on_windows ? 'file_system_win32.c' : 'file_system_posix.c',
  'maths.c',
  'path.c',
  'search.c',
  'string_map.c',
  'text.c',
  'workers.c',
)
