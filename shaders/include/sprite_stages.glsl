// The sprite batch's shaders. A sprite is ln_sprite_quad of renderer/overlay/ring.h.

layout(push_constant) uniform Camera {
    vec2 scale, offset; // from pixels to clip space
} camera;
layout(set = 0, binding = 0) uniform sampler2D image;

#ifdef SORTED
layout(set = 1, binding = 0, std430) readonly buffer Quads {
    uvec4 words[];
};
#endif

#ifdef VERTEX
#ifdef SORTED
layout(location = 0) in uint place;
#else
layout(location = 0) in vec4 dest;
layout(location = 1) in vec4 source;
layout(location = 2) in vec3 pivot_and_turns;
layout(location = 3) in vec4 tint;
layout(location = 4) in uint switches;
#endif
layout(location = 0) out vec2 uv;
layout(location = 1) flat out vec4 color;
layout(location = 2) flat out vec3 blend;

void main() {
#ifdef SORTED
    vec4 dest = uintBitsToFloat(words[4u * place]);
    vec4 source = uintBitsToFloat(words[4u * place + 1u]);
    uvec4 third = words[4u * place + 2u];
    vec3 pivot_and_turns = uintBitsToFloat(third.xyz);
    uint switches = third.w;
    vec4 tint = uintBitsToFloat(words[4u * place + 3u]);
#endif
    vec2 corner = vec2(gl_VertexIndex & 1, (gl_VertexIndex >> 1) & 1);
    vec2 arm = (corner - pivot_and_turns.xy) * dest.zw;
    // GPUs promise a good sine only near zero, and not an exact one even there.
    float angle = 6.28318531 * (pivot_and_turns.z - floor(pivot_and_turns.z + 0.5));
    if (angle != 0.0)
        arm = arm * cos(angle) + vec2(-arm.y, arm.x) * sin(angle);
    gl_Position = vec4((dest.xy + arm) * camera.scale + camera.offset, 0.0, 1.0);
    vec2 flips = vec2(switches & 1u, (switches >> 8) & 1u);
    uv = source.xy + abs(corner - flips) * source.zw;
    color = clamp(tint, 0.0, 1.0);
    blend = vec3((switches >> 16) & 1u, (switches >> 24) == 1u ? 1.0 : 0.0, (switches >> 24) == 2u ? 1.0 : 0.0);
}
#else
layout(location = 0) in vec2 uv;
layout(location = 1) flat in vec4 color;
layout(location = 2) flat in vec3 blend; // each 0 or 1: premultiplied, additive, opaque
layout(location = 0) out vec4 result;

// Premultiplied output lets one blend state serve every mode.
void main() {
    vec4 texel = texture(image, uv);
    float weight = max(color.a * max(texel.a, blend.x), blend.z);
    float coverage = max(color.a * texel.a, blend.z) * (1.0 - blend.y);
    result = vec4(texel.rgb * color.rgb * weight, coverage);
}
#endif
