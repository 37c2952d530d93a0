#version 450
#pragma stages vertex fragment
struct Constants { vec4 to_x, to_y, color, bias; };
layout(set = 0, binding = 0) uniform Material { vec4 tint; } material;
layout(set = 1, binding = 0, std430) readonly buffer Batch { Constants records[]; };
#define constants records[gl_InstanceIndex]
#include "draw_stages.glsl"
