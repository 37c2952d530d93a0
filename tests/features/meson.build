foreach backend : ['vulkan', 'd3d12']
  if backend == 'vulkan' or dxc_path != ''
    test(
      'features-' + backend,
      python,
      args: [files('test_features.py'), conform, meson.project_build_root(), backend],
      env: python_test_env,
      suite: ['conform', 'slow'],
      timeout: 600,
    )
  endif
endforeach
