backends_left_out += {'null': 'not written yet'}
