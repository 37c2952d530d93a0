// Multiplies a texture in place.
#version 450
#pragma stages compute

layout(local_size_x = 1) in;
layout(set = 0, binding = 0, rgba16f) uniform image2D picture;
layout(set = 0, binding = 1) uniform Uniforms { vec4 tint; };

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    imageStore(picture, at, imageLoad(picture, at) * tint);
}
