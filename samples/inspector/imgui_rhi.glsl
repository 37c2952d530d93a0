// Dear ImGui's triangles.
#version 450
#pragma stages vertex fragment

layout(push_constant) uniform Constants {
    vec2 scale, offset; // from ImGui's coordinates to clip space
    uint target_is_srgb;
} constants;

layout(set = 0, binding = 0) uniform sampler2D image;

#ifdef VERTEX
layout(location = 0) in vec2 a_position;
layout(location = 1) in vec2 a_uv;
layout(location = 2) in vec4 a_color;

layout(location = 0) out vec2 v_uv;
layout(location = 1) out vec4 v_color;

void main() {
    v_uv = a_uv;
    v_color = a_color;
    if (constants.target_is_srgb != 0u) {
        vec3 encoded = a_color.rgb;
        v_color.rgb = mix(encoded / 12.92, pow((encoded + 0.055) / 1.055, vec3(2.4)),
                          step(0.04045, encoded));
    }
    gl_Position = vec4(a_position * constants.scale + constants.offset, 0.0, 1.0);
}
#endif

#ifdef FRAGMENT
layout(location = 0) in vec2 v_uv;
layout(location = 1) in vec4 v_color;

layout(location = 0) out vec4 o_color;

void main() {
    o_color = v_color * texture(image, v_uv);
}
#endif
