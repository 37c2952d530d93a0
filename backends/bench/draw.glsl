#version 450
#pragma stages vertex fragment
layout(set = 0, binding = 0) uniform Material { vec4 tint; } material;
layout(push_constant) uniform Constants { vec4 to_x, to_y, color, bias; } constants;
#include "draw_stages.glsl"
