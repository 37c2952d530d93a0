// Instance i covers two pixels of column i: the fragment stage's result, and the vertex stage's below.
#version 450
#pragma stages vertex fragment
#include "evaluate.inc"

#ifdef VERTEX
#ifdef PER_VERTEX
out gl_PerVertex {
    vec4 gl_Position;
    float gl_PointSize;
    float gl_ClipDistance[];
};
#endif
layout(location = 0) flat out uvec4 from_vertex;

void main() {
#ifdef NOT_IN_VERTICES
    from_vertex = uvec4(0u);
#else
    from_vertex = evaluate(uint(gl_InstanceIndex));
#endif
    uvec2 corner = uvec2((0x16 >> gl_VertexIndex) & 1, (0x34 >> gl_VertexIndex) & 1);
    vec2 place = vec2(uvec2(gl_InstanceIndex, run) + corner) / vec2(COUNT, MOST_RUNS);
    gl_Position = vec4(2.0 * place.x - 1.0, 1.0 - 2.0 * place.y, 0.0, 1.0);
}
#else
layout(location = 0) flat in uvec4 from_vertex;
layout(location = 0) out uvec4 result;

void main() {
    result = evaluate(uint(gl_FragCoord.x));
    if (uint(gl_FragCoord.y) % 2u == 1u)
        result = from_vertex;
}
#endif
