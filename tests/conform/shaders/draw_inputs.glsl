// A triangle about one pixel's centre for each three vertices, in the row of gl_InstanceIndex. The
// pixel gets the draw's inputs.
#version 450
#pragma stages vertex fragment
#ifndef PRIMITIVE_INDEX
#extension GL_ARB_shader_draw_parameters : require
#endif

#ifdef VERTEX
layout(location = 0) flat out ivec4 inputs;

void main() {
    int corner = gl_VertexIndex % 3;
    vec2 place = vec2(gl_VertexIndex / 3 % 16, gl_InstanceIndex) + 0.25 + 0.7 * vec2(corner == 1, corner == 2);
    gl_Position = vec4(place.x / 8.0 - 1.0, 1.0 - place.y / 8.0, 0.0, 1.0);
    inputs = ivec4(0, 0, gl_VertexIndex, gl_InstanceIndex);
#if defined(BASES)
    inputs.xy = ivec2(gl_BaseVertexARB, gl_BaseInstanceARB);
#elif defined(DRAW_INDEX)
    inputs.x = gl_DrawIDARB;
#endif
}
#else
layout(location = 0) flat in ivec4 inputs;
layout(location = 0) out ivec4 result;

void main() {
    result = inputs;
#ifdef PRIMITIVE_INDEX
    result.x = gl_PrimitiveID;
#endif
}
#endif
