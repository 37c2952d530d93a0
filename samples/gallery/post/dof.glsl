// Depth of field in three steps. Each pixel's light spreads over its circle of confusion, whose
// radius is in pixels, and is negative in front of the plane in focus.
#version 450
#pragma stages vertex fragment

#ifdef VERTEX
void main() {
    gl_Position = vec4(vec2(gl_VertexIndex & 1, (gl_VertexIndex >> 1) & 1) * 4.0 - 1.0, 0.0, 1.0);
}
#else
layout(constant_id = 0) const int STEP = 0;
layout(push_constant) uniform Lens {
    float radius_at_zero, radius_per_depth;
    int largest_radius; // also the side of a tile
    uint frame;
} lens;
layout(set = 0, binding = 0) uniform sampler2D first;  // the colour; later with the radius in alpha
layout(set = 0, binding = 1) uniform sampler2D second; // the depth; later the tiles
layout(location = 0) out vec4 result;

const float PI = 3.14159265, GOLDEN_ANGLE = 2.39996323, MOST_TAPS = 96.0;

vec4 fetch(ivec2 pixel) {
    return texelFetch(first, clamp(pixel, ivec2(0), textureSize(first, 0) - 1), 0);
}

vec4 with_circle(ivec2 pixel) {
    float radius = lens.radius_at_zero + lens.radius_per_depth * texelFetch(second, pixel, 0).r;
    float largest = float(lens.largest_radius);
    return vec4(fetch(pixel).rgb, clamp(radius, -largest, largest));
}

// The largest circle in a tile that is in front of the plane in focus.
float near_radius_of(ivec2 tile) {
    float radius = 0.0;
    for (int y = 0; y < lens.largest_radius; y++) {
        for (int x = 0; x < lens.largest_radius; x++)
            radius = max(radius, -fetch(tile * lens.largest_radius + ivec2(x, y)).a);
    }
    return radius;
}

// Taps that cover a disc evenly, on a spiral that differs between pixels and between frames.
struct Disc {
    float count, area_of_tap, shift;
    vec2 direction;
};

Disc disc_of(float radius, ivec2 pixel) {
    uint noise = uint(pixel.x) * 0xC13FA9A9u + uint(pixel.y) * 0x91E10DA5u;
    uvec2 bits = noise * uvec2(1u, 3u) + lens.frame * uvec2(0x9E3779B9u, 0x6A09E667u);
    vec2 random = vec2(bits >> 8) / 16777216.0;
    float area = PI * (radius + 0.5) * (radius + 0.5), count = min(ceil(area), MOST_TAPS);
    float angle = 2.0 * PI * random.x;
    return Disc(count, area / count, random.y, vec2(cos(angle), sin(angle)));
}

// A whole number of pixels, since filtering would mix a sharp surface with a blurred one.
vec2 next_tap(inout Disc disc, float index) {
    const float c = cos(GOLDEN_ANGLE), s = sin(GOLDEN_ANGLE);
    disc.direction = mat2(c, s, -s, c) * disc.direction;
    return floor(disc.direction * sqrt((index + disc.shift) * disc.area_of_tap / PI) + 0.5);
}

// The share of a pixel's light that lands on another at this offset.
float share(float radius, vec2 offset) {
    return clamp(radius + 0.5 - length(offset), 0.0, 1.0) / max(PI * radius * radius, 1.0);
}

// 1 for a tap that is blurred over the centre from in front, and 0 for the centre's own surface.
float in_front(float tap, float centre) {
    return clamp(min(centre, 0.0) - tap - 0.5, 0.0, 1.0);
}

// The centre's surface and what is behind it. What is behind spreads no farther than the centre's
// own circle, and what is sharp doesn't spread at all, so a sharp subject has no halo.
vec3 gather_surface(ivec2 pixel, vec4 centre) {
    float radius = abs(centre.a);
    if (radius <= 0.5)
        return centre.rgb;
    vec4 sum = vec4(centre.rgb, 1.0) * 1e-6;
    Disc disc = disc_of(radius, pixel);
    for (float i = 0.0; i < disc.count; i++) {
        vec2 offset = next_tap(disc, i);
        vec4 tap = fetch(pixel + ivec2(offset));
        float reach = tap.a > centre.a ? radius : min(abs(tap.a), radius);
        sum += vec4(tap.rgb, 1.0) * share(reach, offset) * (1.0 - in_front(tap.a, centre.a));
    }
    return sum.rgb / sum.a;
}

// The blurred foreground, premultiplied by how much of the centre it covers.
vec4 gather_foreground(ivec2 pixel, vec4 centre) {
    float radius = 0.0;
    for (int i = 0; i < 9; i++) {
        ivec2 tile = pixel / lens.largest_radius + ivec2(i % 3, i / 3) - 1;
        radius = max(radius, texelFetch(second, clamp(tile, ivec2(0), textureSize(second, 0) - 1), 0).r);
    }
    vec4 sum = vec4(0.0);
    if (in_front(-radius, centre.a) == 0.0)
        return sum;
    Disc disc = disc_of(radius, pixel);
    for (float i = 0.0; i < disc.count; i++) {
        vec2 offset = next_tap(disc, i);
        vec4 tap = fetch(pixel + ivec2(offset));
        sum += vec4(tap.rgb, 1.0) * share(-tap.a, offset) * in_front(tap.a, centre.a) * disc.area_of_tap;
    }
    return sum / max(sum.a, 1.0);
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    if (STEP == 0) {
        result = with_circle(pixel);
    } else if (STEP == 1) {
        result = vec4(near_radius_of(pixel));
    } else {
        vec4 centre = fetch(pixel), foreground = gather_foreground(pixel, centre);
        result = vec4(gather_surface(pixel, centre) * (1.0 - foreground.a) + foreground.rgb, 1.0);
    }
}
#endif
