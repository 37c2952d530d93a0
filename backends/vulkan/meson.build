backends_left_out += {'vulkan': 'not written yet'}
