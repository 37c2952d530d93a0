// The vertex stage of billboards and particles, in place of mesh.glsl's. Each instance is an
// ln_quad, drawn as a strip of four vertices.
#ifndef QUADS_GLSL
#define QUADS_GLSL

#include "backdrop.glsl"
#include "mesh.glsl"

#if defined(HALO) && !defined(FRAGMENT)
// The share of the source box's outline that is on the screen and in front of the opaque surfaces.
// It comes from this frame's depth, so unlike an occlusion query it is never late.
float visible_share(vec3 center, vec3 extent, uint rays) {
    vec3 toward = -direction_to_eye(center);
    vec3 across = safe_normalize(cross(toward, frame.up));
    vec3 above = cross(across, toward);
    // The near side of the box looks larger than its middle.
    float range = length(center);
    float spread = mix(1.0, range / max(range - dot(abs(toward), extent), 0.25 * range + 1e-6),
                       frame.perspective);
    across *= spread * dot(abs(across), extent);
    above *= spread * dot(abs(above), extent);

    float hits = 0.0, seen = 0.0;
    uint i = 0u;
    LOOP do {
        vec2 point = fibonacci_point(i, rays) * 2.0 - 1.0;
        vec3 target = center + across * point.x + above * point.y;
        vec3 ray = frame.perspective > 0.0 ? target : frame.forward * dot(target, frame.forward);
        vec2 span = box_span(target - ray - center, ray, extent);
        vec4 clip = view.eye_to_clip * vec4(target, 1.0);
        vec2 uv = clip.xy / max(clip.w, 1e-6) * vec2(0.5, -0.5) + 0.5;
        float depth = dot(ray, frame.forward);
        bool hit = span.x <= span.y;
        bool in_view = depth > 0.0 && max(abs(uv.x - 0.5), abs(uv.y - 0.5)) < 0.5;
        hits += hit ? 1.0 : 0.0;
        seen += hit && in_view && span.x * depth < opaque_depth_at(uv) ? 1.0 : 0.0;
        i++;
    } while (i < rays);
    return seen / max(hits, 1.0);
}
#endif

#ifdef VERTEX
layout(location = 0) in vec3 a_center;
layout(location = 1) in vec3 a_right;
layout(location = 2) in vec3 a_up;
layout(location = 3) in vec4 a_uvs; // the centre, then the extent
layout(location = 4) in vec4 a_color;

void main() {
    vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0 - 1.0;
    vec3 offset = (a_center - view.origin.xyz) + a_right * corner.x + a_up * corner.y;
    gl_Position = view.eye_to_clip * vec4(offset, 1.0);
    v_offset = vec4(offset, 1.0);
    v_normal = safe_normalize(cross(a_right, a_up));
    v_tangent = vec4(safe_normalize(a_right), a_uvs.w > 0.0 ? -1.0 : 1.0);
    v_uvs = (a_uvs.xy + a_uvs.zw * corner).xyxy;
    v_color = a_color * view.tint;
#ifdef HALO
    v_color *= visible_share(view.halo_center.xyz, view.halo_extent.xyz, uint(view.halo_extent.w));
#endif
}
#endif

#endif
