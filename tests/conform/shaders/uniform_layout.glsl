// Writes out every field of a std140 block, in order.
#version 450
#pragma stages compute
layout(local_size_x = 1) in;

struct Pair { vec2 first; float second; };

layout(set = 0, binding = 0, std140) uniform Block {
    vec3 a;
    float b;
    vec2 c;
    vec3 d;
    mat2 e;
    mat3 f;
    float g[3];
    Pair h[2];
    mat4 i;
};
layout(set = 0, binding = 1, std430) buffer Results { vec4 results[]; };

void main() {
    results[0] = vec4(a, b);
    results[1] = vec4(c, d.xy);
    results[2] = vec4(d.z, e[0], e[1].x);
    results[3] = vec4(e[1].y, f[0]);
    results[4] = vec4(f[1], f[2].x);
    results[5] = vec4(f[2].yz, g[0], g[1]);
    results[6] = vec4(g[2], h[0].first, h[0].second);
    results[7] = vec4(h[1].first, h[1].second, i[3].y);
    results[8] = i * vec4(1.0, 2.0, 4.0, 8.0);
}
