// The background, from a cube or a panorama.
#version 450
#pragma stages vertex fragment
#include "fullscreen.glsl"

#ifdef FRAGMENT
#include "frame.glsl"

#ifdef CUBE
layout(set = 1, binding = 0) uniform samplerCube sky;
#else
layout(set = 1, binding = 0) uniform sampler2D sky;
#endif

layout(push_constant) uniform Constants {
    vec4 color;
} constants;

layout(location = 0) out vec4 o_color;

void main() {
    vec3 direction = -direction_to_eye(view_to_world(view_position(gl_FragCoord.xy, 1.0)));
#ifdef CUBE
    vec3 color = texture(sky, direction).rgb;
#else
    // Derivatives would jump at the seam, so the mip comes from a pixel's angle.
    float texels = float(textureSize(sky, 0).y) / PI * 2.0 * frame.half_height * frame.pixel_size.y;
    float mip = frame.perspective * log2(max(texels, 1.0));
    vec3 color = textureLod(sky, panorama_uv(direction), mip).rgb;
#endif
    o_color = vec4(min(color * constants.color.rgb, frame.color_limit), 1.0);
}
#endif
