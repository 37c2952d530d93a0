if dxc_under_wine
  test(
    'dxc',
    python,
    args: [files('test_dxc.py', '../../shaders/dxc/setup.sh'), dxc_path],
    suite: 'shaderc',
    timeout: 600,
  )
endif
