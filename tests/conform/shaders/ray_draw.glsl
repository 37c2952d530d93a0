// Each pixel of a canvas traces its ray through two scenes, with both queries alive at once.
#version 460
#pragma stages vertex fragment

#ifdef FRAGMENT
#include "ray.inc"
#endif
#include "rect.inc"

#ifdef FRAGMENT
layout(set = 0, binding = 3) uniform accelerationStructureEXT other_scene;
layout(location = 0) out vec4 color;

const uint WIDTH = 32u, HEIGHT = 24u;

void main() {
    uint pixel = uint(gl_FragCoord.y) * WIDTH + uint(gl_FragCoord.x);
    rayQueryEXT query, other_query;
    walk(query, scene, rays[pixel]);
    walk(other_query, other_scene, rays[pixel]);
    Hit hit = hit_of(query), other_hit = hit_of(other_query);
    hits[pixel] = hit;
    hits[WIDTH * HEIGHT + pixel] = other_hit;
    color = vec4(hit.found, other_hit.found, 0.0, 1.0);
}
#endif
