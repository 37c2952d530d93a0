// A material's own shader: the scene's light in a few flat bands, and a coloured rim.
// Parameter 0 is the number of bands, and parameter 1 the rim's colour.
#version 450
#pragma stages vertex fragment
#include "lantern_material.glsl"

#ifdef FRAGMENT
vec4 ln_fragment() {
    ln_surface surface = ln_material_surface();
    vec3 paint = surface.albedo;
    surface.albedo = vec3(1.0);
    surface.metallic = 0.0;
    float light = dot(ln_shade(surface), vec3(1.0 / 3.0));

    float bands = max(ln_parameter(0).x, 1.0);
    vec3 color = paint * ceil(light * bands) / bands;
    float rim = step(dot(surface.normal, ln_to_eye()), 0.3);
    return vec4(mix(color, ln_parameter(1).rgb, rim), surface.alpha);
}
#endif
