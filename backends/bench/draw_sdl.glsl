// SDL fixes each resource's set. It pushes into uniform buffers, and binds only storage buffers.
#version 450
#pragma stages vertex fragment
layout(set = 1, binding = 0) uniform Constants { vec4 to_x, to_y, color, bias; } constants;
layout(set = 2, binding = 0, std430) readonly buffer Material { vec4 tint; } material;
#include "draw_stages.glsl"
