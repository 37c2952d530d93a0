// Triangle N of instance M covers pixel (N, M), both counted from `first`; see cases/extreme.c.
// The numbers come from the built-in indices with IDS, and from vertex buffers with TAGS.
#version 450
#pragma stages vertex fragment

layout(push_constant) uniform First {
    uvec2 first;
    uint column;
};

#ifdef VERTEX
#ifdef TAGS
layout(location = 0) in uint vertex_tag;
layout(location = 1) in uint instance_tag;
#endif
layout(location = 0) flat out uvec4 origin;

void main() {
#ifdef TAGS
    uvec2 tags = uvec2(vertex_tag, instance_tag);
#else
    uvec2 tags = uvec2(gl_VertexIndex, gl_InstanceIndex);
#endif
#ifdef IDS
    uvec2 ids = uvec2(gl_VertexIndex, gl_InstanceIndex);
#else
    uvec2 ids = tags;
#endif
    uvec2 place = ids - first;
    uint corner = place.x % 3u;
    vec2 pixel = vec2(column + place.x / 3u, place.y) + 1.375 * vec2(corner == 2u, corner == 1u);
    gl_Position = vec4(pixel.x / 16.0 - 1.0, 1.0 - pixel.y / 12.0, 0.5, 1.0);
    origin = uvec4(ids, tags);
}
#else
layout(location = 0) flat in uvec4 origin;
layout(location = 0) out uvec4 color;

void main() {
    color = origin;
}
#endif
