// A mesh's edges, as anti-aliased lines. Each edge becomes a rectangle on the screen, whose
// vertices read the mesh's buffers for themselves, so no geometry shader is needed and a line keeps
// its whole width on a silhouette.
#version 450
#pragma stages vertex fragment
#include "frame.glsl"

layout(set = 1, binding = 0, std430) readonly buffer Indices {
    uint indices[];
};
layout(set = 1, binding = 1, std430) readonly buffer Positions {
    float positions[];
};
layout(set = 1, binding = 2) uniform sampler2D scene_depth;

layout(push_constant) uniform Constants {
    mat4 eye_to_clip;
    vec4 color;
    uint first_index, first_vertex;
    uint corners;      // 3 for triangles, 2 for lines
    float culled_side; // the sign of the screen area of faces that are left out, or 0
    float width;       // in pixels
    uint sees_through;
} constants;

#ifdef VERTEX
layout(location = 0) in uint a_instance;
layout(location = 0) flat out vec4 v_ends; // in pixels

// Steeper surfaces would pull their lines through what stands in front of them.
const float STEEPEST_SLOPE = 12.0;

vec4 clip_position(uint index) {
    uint at = 3u * (constants.first_vertex + indices[constants.first_index + index]);
    vec3 p = vec3(positions[at], positions[at + 1u], positions[at + 2u]);
    vec4 x = instances[a_instance].rows[0];
    vec4 y = instances[a_instance].rows[1];
    vec4 z = instances[a_instance].rows[2];
    vec3 offset =
        vec3(dot(x.xyz, p), dot(y.xyz, p), dot(z.xyz, p)) + (vec3(x.w, y.w, z.w) - frame.eye);
    return constants.eye_to_clip * vec4(offset, 1.0);
}

// Narrows a span of the edge to where a distance, given at its ends, is positive.
vec2 clip_span(vec2 span, float start, float end) {
    float crossing = start / (start == end ? 1.0 : start - end);
    return start < 0.0 && end < 0.0 ? vec2(1.0, 0.0)
                                    : vec2(start < 0.0 ? max(span.x, crossing) : span.x,
                                           end < 0.0 ? min(span.y, crossing) : span.y);
}

// The part behind the near plane, and near enough to the screen to show.
vec2 visible_span(vec4 a, vec4 b, float reach) {
    vec2 side = 1.0 + 4.0 * reach * frame.pixel_size;
    vec2 span = clip_span(vec2(0.0, 1.0), a.w - a.z, b.w - b.z);
    span = clip_span(span, side.x * a.w - a.x, side.x * b.w - b.x);
    span = clip_span(span, side.x * a.w + a.x, side.x * b.w + b.x);
    span = clip_span(span, side.y * a.w - a.y, side.y * b.w - b.y);
    return clip_span(span, side.y * a.w + a.y, side.y * b.w + b.y);
}

vec2 pixel_of(vec4 p) {
    return (p.xy / p.w * vec2(0.5, -0.5) + 0.5) * frame.size;
}

// The change of stored depth across a pixel, on a surface at 45 degrees.
float depth_step(vec4 p) {
    float pixel = 2.0 * frame.half_height * frame.pixel_size.y * p.w;
    vec4 nearer = constants.eye_to_clip * vec4(-frame.forward * pixel, 0.0);
    return abs(nearer.z - p.z / p.w * nearer.w) / p.w;
}

void main() {
    uint edge = uint(gl_VertexIndex) / 6u, vertex = uint(gl_VertexIndex) % 6u;
    bool is_line = constants.corners == 2u;
    uint first = is_line ? 2u * edge : edge - edge % 3u, own = is_line ? 0u : edge % 3u;
    vec4 a = clip_position(first + own);
    vec4 b = clip_position(first + (own + 1u) % constants.corners);
    vec4 c = clip_position(first + (own + 2u) % constants.corners);

    // Homogeneous coordinates keep these true for a triangle that reaches behind the eye.
    vec4 ab = b - a, ac = c - a;
    vec3 normal = cross(ab.xyw, ac.xyw);
    float area = dot(normal, a.xyw);
    vec3 plane = a.z * normal + ab.z * cross(ac.xyw, a.xyw) + ac.z * cross(a.xyw, ab.xyw);
    float slope = length(plane.xy * 2.0 * frame.pixel_size) / max(abs(area), 1e-30);

    // Both triangles at an edge must give it the very same coverage.
    bool backwards = a.x != b.x ? a.x > b.x : a.y != b.y ? a.y > b.y : a.w > b.w;
    vec4 former_a = a;
    a = backwards ? b : a;
    b = backwards ? former_a : b;

    float reach = 0.5 * max(constants.width, 1.0) + 0.5;
    vec2 span = visible_span(a, b, reach);
    vec4 start = mix(a, b, span.x), end = mix(a, b, span.y);
    v_ends = vec4(pixel_of(start), pixel_of(end));

    vec2 along = v_ends.zw - v_ends.xy;
    along = dot(along, along) > 1e-8 ? normalize(along) : vec2(1.0, 0.0);
    bool at_end = ((0x16u >> vertex) & 1u) != 0u, at_left = ((0x34u >> vertex) & 1u) != 0u;
    vec2 pixel = (at_end ? v_ends.zw + along * reach : v_ends.xy - along * reach) +
                 vec2(along.y, -along.x) * (at_left ? reach : -reach);

    // A line has its edge's depth all the way across, so it must clear its own triangle.
    vec4 p = at_end ? end : start;
    float unit = depth_step(p);
    float depth = p.z / p.w + 2.0 * reach * clamp(slope, unit, STEEPEST_SLOPE * unit);
    gl_Position = vec4((pixel * frame.pixel_size - 0.5) * vec2(2.0, -2.0), min(depth, 1.0), 1.0);
    if (span.x >= span.y || area * constants.culled_side > 0.0) {
        gl_Position = vec4(2.0, 2.0, 0.0, 1.0);
    }
}
#endif

#ifdef FRAGMENT
layout(location = 0) flat in vec4 v_ends;
layout(location = 0) out vec4 o_color;

// Coarse, so that rounding seldom decides which of two lines covers a pixel more.
const float COVERAGE_STEPS = 13.0;

void main() {
    vec2 edge = v_ends.zw - v_ends.xy, here = gl_FragCoord.xy - v_ends.xy;
    float away = length(here - edge * clamp01(dot(here, edge) / max(dot(edge, edge), 1e-8)));
    // Below a pixel, a line grows fainter rather than thinner.
    float reach = 0.5 * max(constants.width, 1.0) + 0.5;
    float coverage = clamp01(reach - away);
    ivec2 pixel = constants.sees_through != 0u ? ivec2(0) : ivec2(gl_FragCoord.xy);
    bool hidden = constants.sees_through == 0u && gl_FragCoord.z < texelFetch(scene_depth, pixel, 0).r;
    gl_FragDepth = hidden || coverage == 0.0 ? 0.0 : floor(coverage * COVERAGE_STEPS + 1.3) / 16.0;
    o_color = vec4(constants.color.rgb, constants.color.a * coverage * min(constants.width, 1.0));
}
#endif
