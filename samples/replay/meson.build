player_sources = files('commands.c', 'player.c', 'surface.c')

lantern_replay = executable(
  'lantern-replay',
  player_sources,
  'bisect.c',
  'main.c',
  'stepper.c',
  dependencies: [math_dep, rhi_dep, samples_common_dep],
  install: true,
)
