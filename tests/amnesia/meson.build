foreach name : ['effects', 'map', 'real_maps', 'xml']
  test(
    name == 'real_maps' ? 'map data' : name,
    executable(name + '_test', name + '_test.c', dependencies: [renderer_internals_dep, cmocka_dep]),
    workdir: meson.current_source_dir() / 'files',
    suite: 'amnesia',
    timeout: 300,
  )
endforeach
