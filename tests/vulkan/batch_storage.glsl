// Paints one pixel of an 8 x 1 target with the record's value plus the corner's z.
#version 450
#pragma stages vertex fragment
struct Record { uint column, value, unused; };
layout(set = 0, binding = 0, std430) readonly buffer Batch { Record records[]; };
#define COLUMN records[gl_InstanceIndex].column
#define VALUE records[gl_InstanceIndex].value
#include "batch_stages.glsl"
