// A relay step of one triangle over 128 x 128 pixels, or of a point for each.
#version 450
#pragma stages vertex fragment
#include "relay.inc"

#if defined(VERTEX) && defined(FROM_VERTICES)
layout(location = 0) in uint word;
layout(location = 0) flat out uint churned;

void main() {
    int index = 16383 - gl_VertexIndex;
    vec2 pixel = vec2(index % 128, index / 128) + 0.5;
    gl_Position = vec4(pixel.x / 64.0 - 1.0, 1.0 - pixel.y / 64.0, 0.5, 1.0);
    churned = churn(word, rounds);
}
#elif defined(VERTEX)
void main() {
    gl_Position = vec4(gl_VertexIndex == 1 ? 3.0 : -1.0, gl_VertexIndex == 2 ? 3.0 : -1.0, 0.5, 1.0);
}
#else
#ifdef FROM_VERTICES
layout(location = 0) flat in uint churned;
#endif
layout(location = 0) out uvec4 color;

void main() {
    uint index = uint(gl_FragCoord.y) * 128u + uint(gl_FragCoord.x);
    color = uvec4(0u);
#ifdef FROM_VERTICES
    STORE(index, churned);
#else
    STORE(index, churn(LOAD(16383u - index), rounds));
#endif
}
#endif
