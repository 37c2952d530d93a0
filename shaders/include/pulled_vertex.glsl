// Bind group 2: the meshes as storage buffers, for programs that fetch their own vertices.
#ifndef PULLED_VERTEX_GLSL
#define PULLED_VERTEX_GLSL

#include "mesh.glsl"

layout(set = 2, binding = 0, std430) readonly buffer Slots {
    uint visible_slots[];
};
layout(set = 2, binding = 1, std430) readonly buffer Indices {
    uint indices[];
};
layout(set = 2, binding = 2, std430) readonly buffer Positions {
    float positions[];
};
layout(set = 2, binding = 3, std430) readonly buffer Attributes {
    uint attributes[];
};

#ifndef FRAGMENT
vec2 unsigned_pair(uint word) {
    return vec2(word & 0xffffu, word >> 16);
}

vec2 snorm_pair(uint word) {
    return (unsigned_pair(word ^ 0x80008000u) - 32768.0) / 32767.0;
}

#ifndef POSITION_ONLY
vec2 uv_at(uint word) {
    return uintBitsToFloat(uvec2(attributes[word], attributes[word + 1u]));
}
#endif

// Fills the inputs of transform_vertex as ln_describe_vertices has a pipeline do.
void pull_vertex(ln_gpu_numbered_draw draw, uint instance, uint corner) {
    uint vertex = draw.first_vertex + indices[draw.first_index + corner];
    a_instance = visible_slots[draw.first_slot + instance];
    a_position =
        vec3(positions[3u * vertex], positions[3u * vertex + 1u], positions[3u * vertex + 2u]);
#ifndef POSITION_ONLY
    uint first = vertex * draw.attribute_words, last = first + draw.attribute_words - 2u;
    a_frame = vec4(snorm_pair(attributes[first]), snorm_pair(attributes[first + 1u]));
    a_uv0 = uv_at(first + 2u);
    a_uv1 = uv_at(min(first + 4u, last));
    a_color = vec4(unsigned_pair(attributes[last]), unsigned_pair(attributes[last + 1u])) / 65535.0;
#endif
}
#endif

#endif
