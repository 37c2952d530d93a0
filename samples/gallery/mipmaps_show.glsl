// An endless floor, without mips on the left and with them on the right, under a row of the mips.
#version 450
#pragma stages vertex fragment

layout(push_constant) uniform View {
    vec2 size;
    float walked;
} view;
layout(set = 0, binding = 0) uniform sampler2D tile;

#ifdef VERTEX
void main() {
    gl_Position = vec4(vec2(gl_VertexIndex & 1, (gl_VertexIndex >> 1) & 1) * 4.0 - 1.0, 0.0, 1.0);
}
#else
layout(location = 0) out vec4 result;

void main() {
    // In heights of the picture, from the middle of its top.
    vec2 place = (gl_FragCoord.xy - vec2(view.size.x / 2.0, 0.0)) / view.size.y;
    float drop = max(place.y - 0.36, 0.002), depth = 2.0 / drop;
    float texels_a_pixel = 256.0 * depth * sqrt(1.0 / drop) / view.size.y;
    float mip = place.x < 0.0 ? 0.0 : log2(texels_a_pixel);
    vec3 ground = textureLod(tile, vec2(place.x * depth, depth + view.walked), mip).rgb;
    vec3 sky = mix(vec3(0.08, 0.1, 0.2), vec3(0.3, 0.33, 0.45), min(place.y / 0.36, 1.0));
    vec3 color = mix(sky, ground, smoothstep(0.005, 0.09, drop) * step(0.003, abs(place.x)));

    vec2 cell = vec2(place.x / 0.19 + 4.5, (place.y - 0.09) / 0.19);
    vec2 within = (vec2(fract(cell.x), cell.y) - 0.05) / 0.9;
    float side = 256.0 / exp2(floor(cell.x));
    if (cell.x > 0.0 && cell.x < 9.0 && min(within.x, within.y) > 0.0 && max(within.x, within.y) < 1.0)
        color = texelFetch(tile, ivec2(within * side), int(cell.x)).rgb;
    result = vec4(color, 1.0);
}
#endif
