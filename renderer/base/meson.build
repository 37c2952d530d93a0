renderer_sources += files(
  'arena.c',
  'array.c',
  'box_tree.c',
  'error.c',
  'file.c',
  'maths.c',
  'number_map.c',
  'path.c',
  'search.c',
  'string_map.c',
  'text.c',
  'workers.c',
)
