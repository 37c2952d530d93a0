// A rectangle over the viewport. Distance N is the dot product of plane N with (x, y, 1, 0).
#version 450
#pragma stages vertex fragment
layout(push_constant) uniform Planes { vec4 planes[8]; };

#ifdef VERTEX
out gl_PerVertex {
    vec4 gl_Position;
#if CLIPS
    float gl_ClipDistance[CLIPS];
#endif
#if CULLS
    float gl_CullDistance[CULLS];
#endif
};

void main() {
    vec2 corner = 2.0 * vec2((0x16 >> gl_VertexIndex) & 1, (0x34 >> gl_VertexIndex) & 1) - 1.0;
    gl_Position = vec4(corner, 0.0, 1.0);
#if CLIPS
    for (int i = 0; i < CLIPS; i++)
        gl_ClipDistance[i] = dot(planes[i].xyz, vec3(corner, 1.0));
#endif
#if CULLS
    for (int i = 0; i < CULLS; i++)
        gl_CullDistance[i] = dot(planes[CLIPS + i].xyz, vec3(corner, 1.0));
#endif
}
#else
layout(location = 0) out vec4 color;
#ifdef SHOWN
in float gl_ClipDistance[CLIPS];
#endif

void main() {
    color = vec4(1.0);
#ifdef SHOWN
    color.xy = vec2(gl_ClipDistance[0], gl_ClipDistance[1]) / 2.0;
#endif
}
#endif
