// A block's top and the two sides that face the camera. Each instance has a texture of its own.
#version 450
#extension GL_EXT_nonuniform_qualifier : require
#pragma stages vertex fragment

#ifdef VERTEX
struct Block {
    vec2 place;
    uint picture; // from rhi_slot_pair
    float height;
};

layout(set = 0, binding = 0, std430) readonly buffer Blocks { Block blocks[]; };
layout(push_constant) uniform Frame {
    mat4 to_clip;
    float phase;
} frame;
layout(location = 0) out vec3 uv_and_light;
layout(location = 1) flat out uint picture;

void main() {
    Block block = blocks[gl_InstanceIndex];
    int face = gl_VertexIndex / 6, corner = gl_VertexIndex % 3 + (gl_VertexIndex / 3) % 2;
    vec2 uv = vec2(corner & 1, (corner >> 1) & 1);
    vec3 point = face == 0 ? vec3(uv.x, 1.0, uv.y) : face == 1 ? vec3(1.0, uv.yx) : vec3(uv, 1.0);
    float height = block.height + 0.6 * cos(0.3 * length(block.place) - frame.phase);
    vec3 middle = vec3(block.place.x, height, block.place.y);
    gl_Position = frame.to_clip * vec4(middle + 0.8 * (point - 0.5), 1.0);
    uv_and_light = vec3(uv, 1.0 - 0.25 * float(face));
    picture = block.picture;
}
#else
layout(set = 1, binding = 0) uniform sampler2D pictures[]; // no length, so nothing to bind
layout(location = 0) in vec3 uv_and_light;
layout(location = 1) flat in uint picture;
layout(location = 0) out vec4 result;

void main() {
    vec3 color = texture(pictures[nonuniformEXT(picture)], uv_and_light.xy).rgb;
    result = vec4(color * uv_and_light.z, 1.0);
}
#endif
