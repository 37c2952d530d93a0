# docs/limits.md says how to fuzz. Without -Dfuzz the targets only replay files.
fuzz_targets = static_library(
  'fuzz-targets',
  'assets.c',
  'rhi.c',
  'scenes.c',
  'targets.c',
  dependencies: [renderer_internals_dep, rhi_internals_dep, player_dep],
)
fuzz_entry = static_library('fuzz-entry', 'libfuzzer.c', dependencies: renderer_internals_dep)
if get_option('fuzz')
  executable(
    'fuzzer',
    link_whole: fuzz_entry,
    link_with: fuzz_targets,
    link_args: '-fsanitize=fuzzer',
  )
else
  test(
    'fuzz inputs',
    python,
    args: [
      files('run.py'),
      '--replay',
      executable(
        'fuzz-replay',
        'replay.c',
        link_with: fuzz_targets,
        dependencies: renderer_internals_dep,
      ),
    ],
    suite: 'fuzz',
    timeout: 600,
  )
endif
