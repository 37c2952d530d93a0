// A green monochrome picture with dark corners.
#version 450
#pragma stages vertex fragment

#ifdef VERTEX
void main() {
    gl_Position = vec4(vec2(gl_VertexIndex & 1, (gl_VertexIndex >> 1) & 1) * 4.0 - 1.0, 0.0, 1.0);
}
#else
layout(set = 0, binding = 0) uniform sampler2D picture;
layout(location = 0) out vec4 result;

void main() {
    vec2 uv = gl_FragCoord.xy / vec2(textureSize(picture, 0));
    float grey = dot(textureLod(picture, uv, 0.0).rgb, vec3(0.3, 0.59, 0.11));
    float vignette = 1.0 - dot(uv - 0.5, uv - 0.5);
    result = vec4(vec3(0.6, 1.0, 0.7) * min(1.4 * grey, 1.0) * vignette, 1.0);
}
#endif
