// Blends a batch of sprites as translucent.glsl and the blend state would, a pixel at a time.
#version 450
#pragma stages compute
#define MODEL MODEL_AMNESIA
#define QUADS
#define PULLED
#define EXTRA_CONSTANTS uint count; float tests_depth;
#include "blend.glsl"
#include "material_surface.glsl"

layout(local_size_x = 16, local_size_y = 8) in;

// With p the view position of a pixel at a depth of 1, the pixel shows the point (x, y) of the quad,
// from -1 to 1, that is (across . p, along . p) / (divisor . p). Each w is a term of its depth.
struct Quad {
    vec4 across, along, divisor;
    vec4 uvs; // the centre, then the extent
    vec4 color;
};

// Not a storage buffer, which vkd3d reads a word at a time.
layout(set = 2, binding = 0, std140) uniform Quads {
    Quad quads[LN_MAX_COMPUTE_SPRITES];
};
layout(set = 2, binding = 1) uniform sampler2D depth_buffer;
layout(set = 2, binding = 2, rgba16f) uniform image2D picture;

// See color_state in pipelines.c.
vec4 blended(vec4 color, vec4 behind) {
    uint blend = material.blend;
    if (blend < BLEND_ALPHA) {
        return color;
    }
    if (blend <= BLEND_PREMULTIPLIED) {
        color.rgb *= blend == BLEND_ALPHA ? color.a : 1.0;
        return color + behind * (1.0 - color.a);
    }
    vec3 product = color.rgb * behind.rgb * (blend == BLEND_MULTIPLY_2X ? 2.0 : 1.0);
    return vec4(blend == BLEND_ADD ? color.rgb + behind.rgb : product, behind.a);
}

vec2 point_of(vec3 scaled) {
    return scaled.z == 0.0 ? vec2(2.0) : scaled.xy / scaled.z;
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (!on_screen(pixel)) {
        return;
    }
    vec2 middle = vec2(pixel) + 0.5;
    vec3 ray = view_position(middle, 1.0);
    vec2 ray_step = 2.0 * frame.pixel_size * vec2(frame.half_width, -frame.half_height);
    float nearest = view_depth(1.0);
    float farthest = view_depth(texelFetch(depth_buffer, pixel, 0).r * view.tests_depth);
    // No compiler lifts these out of the branch, and through vkd3d each is a read of memory.
    vec3 start = view_to_world(view_position(middle, 0.0));
    vec3 direction = view_to_world(ray) - start;
    vec4 row_u = material.uv_rows[2 * LN_SLOT_BASE_COLOR];
    vec4 row_v = material.uv_rows[2 * LN_SLOT_BASE_COLOR + 1];
    vec4 tint = material.base_color * view.tint;
    float cutoff = material.alpha_cutoff;
    vec4 result = imageLoad(picture, pixel);
    uint i = 0u;
    LOOP do {
        vec4 across = quads[i].across, along = quads[i].along, divisor = quads[i].divisor;
        vec3 scaled = vec3(dot(across.xyz, ray), dot(along.xyz, ray), dot(divisor.xyz, ray));
        vec2 point = point_of(scaled);
        float depth = divisor.w + across.w * point.x + along.w * point.y;
        if (max(abs(point.x), abs(point.y)) < 1.0 && depth >= nearest && depth <= farthest) {
            vec4 area = quads[i].uvs;
            vec2 beside = point_of(scaled + vec3(across.x, along.x, divisor.x) * ray_step.x);
            vec2 below = point_of(scaled + vec3(across.y, along.y, divisor.y) * ray_step.y);
            vec4 uvs = (area.xy + area.zw * point).xyxy;
            uvs_right = (area.zw * (beside - point)).xyxy;
            uvs_down = (area.zw * (below - point)).xyxy;
            v_offset = vec4(start + direction * depth, 1.0);
            vec4 color = textureGrad(base_color_map, transform_uv(row_u, row_v, uvs),
                                     transform_step(row_u, row_v, uvs_right),
                                     transform_step(row_u, row_v, uvs_down));
            color *= quads[i].color * tint;
            if (color.a >= cutoff) {
                color.rgb += emitted_light(uvs);
                result = blended(fogged_translucent(color, fog_before(v_offset.xyz)), result);
            }
        }
        i++;
    } while (i < view.count);
    imageStore(picture, pixel, result);
}
