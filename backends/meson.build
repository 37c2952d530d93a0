# Each backend's folder appends its name to `backend_names`, its static library to `backend_libs`
# and what that links to `backend_deps`; or it records why it is left out in `backends_left_out`.
backend_names = []
backend_libs = []
backend_deps = []
backends_left_out = {}

subdir('vulkan')
subdir('d3d12')
subdir('console')
subdir('null')
