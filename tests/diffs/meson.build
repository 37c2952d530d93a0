# Each list, and the folder of the outside data that it needs, if any.
# maps.json is left to be run by hand: software drivers take five minutes to compile its shaders.
diff_lists = {'own': [], 'hall': ['hpl2'], 'models': ['models']}
if ccd_dep.found()
  diff_lists += {'samples': []}
endif

foreach name, data_folder : diff_lists
  test(
    data_folder.length() > 0 ? name + ' data' : name,
    python,
    args: [
      files('run.py'),
      lantern,
      files(name + '.json'),
      meson.current_build_dir() / name,
      data_folder,
    ],
    depends: demo_level,
    suite: 'diffs',
    priority: 8,
    timeout: 1800,
  )
endforeach
