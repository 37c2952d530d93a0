backends_left_out += {'console': 'not written yet'}
