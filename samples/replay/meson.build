player_dep = declare_dependency(
  link_with: static_library(
    'capture-player',
    'check.c',
    'commands.c',
    'counts.c',
    'file.c',
    'player.c',
    'stepper.c',
    'surface.c',
    'table.c',
    dependencies: [math_dep, rhi_dep, samples_common_dep],
  ),
  dependencies: [math_dep, rhi_dep, samples_common_dep],
  include_directories: '.',
)

lantern_replay = executable(
  'lantern-replay',
  'bisect.c',
  'main.c',
  utf8_manifest,
  dependencies: player_dep,
  install: true,
)
