// Copies a texture into a buffer of floats.
#version 450
#pragma stages compute

layout(local_size_x = 1) in;
layout(set = 0, binding = 0) uniform sampler2D source;
layout(set = 0, binding = 1) buffer Texels { vec4 texels[]; };

void main() {
    uvec2 at = gl_GlobalInvocationID.xy;
    texels[at.y * 64u + at.x] = texelFetch(source, ivec2(at), 0);
}
