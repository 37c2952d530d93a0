subdir('vkd3d')

backends_left_out += {'d3d12': 'not written yet'}
