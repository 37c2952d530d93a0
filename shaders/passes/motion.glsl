// Where each pixel's point was in the last frame, as a change of UV: for the whole picture as if
// only the camera had moved, or with OBJECTS for meshes.
#version 450
#pragma stages vertex fragment
#include "frame.glsl"

layout(set = 3, binding = 0, std140) uniform Previous {
    mat4 eye_to_clip; // from an offset from this frame's eye
    uint instance_count;
} previous;

#ifdef OBJECTS
#define POSITION_ONLY
#define OWN_VERTEX_MAIN
#include "mesh.glsl"

layout(set = 3, binding = 2, std430) readonly buffer PreviousInstances {
    ln_gpu_instance previous_instances[];
};

VARYING(0) vec4 v_previous;

#ifdef VERTEX
layout(location = 2) in vec3 a_previous_position;

void main() {
    transform_vertex();
    ln_gpu_instance now = instances[a_instance];
    ln_gpu_instance before = previous_instances[min(a_instance, previous.instance_count - 1u)];
    bool known = before.id == now.id;
    vec4 row0 = known ? before.rows[0] : now.rows[0];
    vec4 row1 = known ? before.rows[1] : now.rows[1];
    vec4 row2 = known ? before.rows[2] : now.rows[2];
    vec3 p = a_previous_position;
    vec3 offset = vec3(dot(row0.xyz, p), dot(row1.xyz, p), dot(row2.xyz, p)) +
                  (vec3(row0.w, row1.w, row2.w) - frame.eye);
    v_previous = previous.eye_to_clip * vec4(offset, 1.0);
}
#endif
#else
#include "fullscreen.glsl"

layout(set = 3, binding = 1) uniform sampler2D depth_buffer;
#endif

#ifdef FRAGMENT
layout(location = 0) out vec2 o_motion;

void main() {
#ifdef OBJECTS
    vec4 clip = v_previous;
#else
    // The sky is a direction, which the eye's movement doesn't change.
    float stored = texelFetch(depth_buffer, ivec2(gl_FragCoord.xy), 0).r;
    bool is_sky = stored <= 0.0 && frame.perspective > 0.0;
    vec3 offset = view_to_world(view_position(gl_FragCoord.xy, is_sky ? 1.0 : view_depth(stored)));
    vec4 clip = previous.eye_to_clip * vec4(offset, is_sky ? 0.0 : 1.0);
#endif
    // What was behind the eye was far off the screen.
    vec2 was = clip.w > 0.0 ? clamp(clip.xy / clip.w, -16.0, 16.0) : vec2(16.0);
    o_motion = was * vec2(0.5, -0.5) + 0.5 - (gl_FragCoord.xy - frame.jitter) * frame.pixel_size;
}
#endif
