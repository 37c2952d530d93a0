// How each shading model turns light into colour. Both pipelines end up here.
#ifndef SHADING_GLSL
#define SHADING_GLSL

#include "lights.glsl"
#include "surface.glsl"

// Diffuse and specular light are kept apart for Gouraud shading, whose textures come later.
struct Reflected {
    vec3 diffuse; // still to be multiplied by the albedo
    vec3 specular;
};

// What all lights share at a point.
struct Response {
    vec3 to_eye;
    float facing;
    vec3 diffuse;  // the share of light that gets through the reflecting layer
    vec3 f0, f90;  // with the gain from multiple scattering
    vec3 single;   // the specular albedo after one bounce among the microfacets
    vec3 multiple; // and after more
    float lean;    // of the specular lobe, from the normal to the mirror direction
};

// How much multiple scattering adds to single (Fdez-Aguera 2019).
vec3 scattering_gain(vec3 f0, float f90, float lost) {
    vec3 average = f0 + (f90 - f0) / 21.0;
    return lost * average / (1.0 - lost * average);
}

Response surface_response(Surface s) {
    Response r;
    r.to_eye = direction_to_eye(s.offset);
    r.facing = clamp(dot(s.normal, r.to_eye), 1e-3, 1.0);
    r.diffuse = vec3(1.0);
    r.f0 = r.f90 = r.single = r.multiple = vec3(0.0);
    r.lean = 1.0;
#if MODEL == MODEL_PBR
    float side = float(LN_BRDF_TABLE_SIDE);
    vec2 uv = (vec2(sqrt(r.facing), s.roughness) * (side - 1.0) + 0.5) / side;
    vec4 table = textureLod(brdf_table, uv, 0.0);
    float lost = clamp01(1.0 - table.x - table.y);

    vec3 dielectric_f0 = s.specular_color * s.specular;
    vec3 dielectric = dielectric_f0 * table.x + s.specular * table.y;
    vec3 dielectric_gain = scattering_gain(dielectric_f0, s.specular, lost);
    vec3 metal = s.albedo * table.x + table.y;
    vec3 metal_gain = scattering_gain(s.albedo, 1.0, lost);

    r.diffuse = vec3((1.0 - s.metallic) * (1.0 - max3(dielectric * (1.0 + dielectric_gain))));
    r.f0 = mix(dielectric_f0 * (1.0 + dielectric_gain), s.albedo * (1.0 + metal_gain), s.metallic);
    r.f90 = mix(s.specular * (1.0 + dielectric_gain), 1.0 + metal_gain, s.metallic);
    r.single = mix(dielectric, metal, s.metallic);
    r.multiple = mix(dielectric * dielectric_gain, metal * metal_gain, s.metallic);
    float grazing_share = mix(s.specular, 1.0, s.metallic) * table.y / max(max3(r.single), 1e-6);
    r.lean = mix(table.z, table.w, clamp01(grazing_share));
#endif
    return r;
}

// The specular BRDF times the cosine, and times pi, as Arrival.color is irradiance over pi.
vec3 highlight(Surface s, Response r, vec3 to_light, float cosine) {
    vec3 halfway = safe_normalize(to_light + r.to_eye);
#if MODEL == MODEL_PBR
    // GGX, with height-correlated Smith masking. The cross product stays precise near the peak.
    float alpha2 = square(square(max(s.roughness, 0.05)));
    vec3 off_peak = cross(s.normal, halfway);
    float distribution = alpha2 / square(mix(alpha2, 1.0, clamp01(dot(off_peak, off_peak))));
    float masking = 0.5 / (cosine * sqrt(mix(square(r.facing), 1.0, alpha2)) +
                           r.facing * sqrt(mix(square(cosine), 1.0, alpha2)));
    float grazing = clamp01(1.0 - dot(halfway, r.to_eye));
    return mix(r.f0, r.f90, square(square(grazing)) * grazing) * (distribution * masking * cosine);
#elif MODEL == MODEL_PHONG
    float alignment = dot(reflect(-to_light, s.normal), r.to_eye);
    return s.specular_color * s.specular * safe_pow(alignment, exp2(12.0 * s.roughness)) *
           clamp01(cosine * 16.0);
#else
    return s.specular_color * safe_pow(dot(s.normal, halfway), exp2(12.0 * s.roughness));
#endif
}

void add_light(Surface s, Response r, Arrival a, inout Reflected sum) {
    float cosine = dot(s.normal, a.direction);
    // Light that enters the surface wraps past the terminator, with its energy kept.
    sum.diffuse += a.color * mix(vec3(clamp01(cosine)), vec3(0.25 * (cosine + 1.0)), s.subsurface);
    sum.specular += a.color * a.specular * highlight(s, r, a.direction, clamp01(cosine));
}

// The loops test at their ends: after a test at the top, a software driver runs the body once more.
Reflected direct_light(Surface s, Response r, uvec3 cluster, inout BoxLight boxes) {
    Reflected sum = Reflected(vec3(0.0), vec3(0.0));
    LightCursor cursor = lights_in(cluster, PLAIN_LIGHTS);
    if (find_light(cursor)) {
        LOOP do {
            // Most of a cluster's lights fall short of any one point in it.
            Arrival a = plain_arrival(take_light(cursor), s.offset, boxes);
            if (max3(abs(a.color)) > 0.0) {
                add_light(s, r, a, sum);
            }
        } while (find_light(cursor));
    }
    cursor = lights_in(cluster, SHAPED_LIGHTS);
    if (find_light(cursor)) {
        LOOP do {
            add_light(s, r, shaped_arrival(take_light(cursor), s.offset, s.smooth_normal), sum);
        } while (find_light(cursor));
    }
    sum.diffuse *= r.diffuse;
    return sum;
}

vec3 irradiance(vec3 direction) {
    return frame.ambient +
           frame.environment_intensity * textureLod(irradiance_map, direction, 0.0).rgb;
}

vec3 ln_radiance(vec3 direction, float roughness) {
    float mip = safe_pow(roughness, LN_REFLECTION_MIP_CURVE) * float(LN_REFLECTION_MIPS - 1u);
    return frame.ambient +
           frame.environment_intensity * textureLod(radiance_map, direction, mip).rgb;
}

#ifdef EXTENDED
// How much of a PBR material's reflection is left for planar_reflection.glsl to add.
float ln_planar_share(float roughness) {
    return material.mirror * (1.0 - smoothstep(0.3, 0.6, roughness));
}
#endif

// How much of a lobe lies below the horizon that the depth buffer has in its direction.
float reflection_blocked(Surface s, Response r, vec3 peak, bool on_depth) {
    const float STEPS = 8.0;
    vec3 center = world_to_view(s.offset), direction = world_to_view(peak);
    vec3 to_eye = world_to_view(r.to_eye), normal = world_to_view(s.smooth_normal);
    vec2 along = direction.xy - to_eye.xy * (direction.z / min(to_eye.z, -1e-6));
    along = safe_normalize(vec3(along.x, -along.y, 0.0)).xy;
    float pixel_width = pixel_width_at(center.z);
    vec2 start = frame.size * 0.5 + frame.jitter + vec2(center.x, -center.y) / pixel_width;
    float peak_angle = acos(clamp(dot(direction, to_eye), -1.0, 1.0));
    float width = 0.1 + 2.0 * square(s.roughness);

    float blocked = 0.0, taken = 0.0;
    LOOP do {
        taken += 1.0;
        ivec2 pixel =
            ivec2(floor(start + along * (square(taken / STEPS) * frame.occlusion_radius + 2.0)));
        bool known = on_depth && on_screen(pixel);
        float stored = texelFetch(occluder_depth, known ? pixel : ivec2(0), 0).r;
        vec3 to_other = position_at(pixel, stored) - center;
        float range = max(length(to_other), 1e-12);
        float above = peak_angle - acos(clamp(dot(to_other, to_eye) / range, -1.0, 1.0));
        float rise = clamp01((dot(to_other, normal) / range - 0.1) * 8.0);
        // The lobe passes behind what is both distant and well above it.
        float solid =
            clamp01(2.0 - 2.0 * min(range / (frame.occlusion_radius * pixel_width), above));
        if (known && stored > 0.0) {
            blocked = max(blocked, clamp01(0.5 + 0.5 * above / width) * rise * solid);
        }
    } while (taken < STEPS && on_depth);
    return blocked;
}

// `hidden` is screen-space occlusion: in w the share of the cosine lobe that is blocked, and in xyz
// the sum of the blocked directions under the same weight.
Reflected indirect_light(Surface s, Response r, bool on_depth, vec4 hidden, vec3 boxes) {
    float open = max(1.0 - hidden.w, 1e-3);
    // The mean direction of the whole lobe is two thirds of the normal.
    vec3 bent = safe_normalize(s.normal * (2.0 / 3.0) - hidden.xyz);
    // What blocks the sky is taken to be like this surface, and lit as it is: a geometric series.
    vec3 reflectance = min(s.albedo * r.diffuse + r.single + r.multiple, 1.0);
    vec3 light = irradiance(bent) * open / (1.0 - reflectance * (1.0 - open));
    // A baked map knows of the same occluders, so only its excess counts.
    float baked = min(s.occlusion / open, 1.0);

    Reflected sum;
    sum.diffuse = light * r.diffuse * baked + boxes * min(open, s.occlusion);
    sum.specular = vec3(0.0);
#if MODEL == MODEL_PBR
    vec3 peak = safe_normalize(mix(bent, reflect(-r.to_eye, s.normal), r.lean));
    vec3 radiance = ln_radiance(peak, s.roughness);

    // A sharp lobe is blocked along its own direction; a rough one as the diffuse lobe is.
    float blocked = mix(reflection_blocked(s, r, peak, on_depth), hidden.w, square(s.roughness));
    radiance = mix(radiance, reflectance * light, blocked);
#ifdef EXTENDED
    radiance *= 1.0 - ln_planar_share(s.roughness);
#endif
    sum.specular = (radiance * r.single + light * r.multiple) * baked;
#endif
    return sum;
}

Reflected reflected_light(Surface s, uvec3 cluster, bool on_depth, vec4 hidden) {
    Response r = surface_response(s);
    BoxLight boxes = BoxLight(vec3(0.0), vec3(0.0));
    Reflected direct = direct_light(s, r, cluster, boxes);
    Reflected indirect = indirect_light(s, r, on_depth, hidden, boxes.added + boxes.replacing);
    return Reflected(direct.diffuse + indirect.diffuse, direct.specular + indirect.specular);
}

// `occluded` is false for surfaces that aren't in the depth buffer.
vec3 shade_pixel(Surface s, uvec2 pixel, bool occluded) {
    s.albedo = ln_under_decals(s.albedo, ivec2(pixel), occluded);
    bool known = occluded && frame.occlusion_radius > 0.0;
    vec4 hidden = texelFetch(screen_occlusion, known ? ivec2(pixel) : ivec2(0), 0);
    uvec3 cluster = cluster_at(pixel, dot(s.offset, frame.forward));
    Reflected light = reflected_light(s, cluster, known, known ? hidden : vec4(0.0));
    return s.albedo * light.diffuse + light.specular + s.emissive;
}

#endif
