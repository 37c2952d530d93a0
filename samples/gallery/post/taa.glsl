// Blends this frame into the history, fetched from where each pixel's surface was a frame ago.
#version 450
#pragma stages vertex fragment

#ifdef VERTEX
void main() {
    gl_Position = vec4(vec2(gl_VertexIndex & 1, (gl_VertexIndex >> 1) & 1) * 4.0 - 1.0, 0.0, 1.0);
}
#else
layout(push_constant) uniform Blend {
    float new_weight;
} blend;
layout(set = 0, binding = 0) uniform sampler2D color_buffer;
layout(set = 0, binding = 1) uniform sampler2D depth_buffer;
layout(set = 0, binding = 2) uniform sampler2D motion_buffer;
layout(set = 0, binding = 3) uniform sampler2D history;
layout(location = 0) out vec4 result;
layout(location = 1) out vec4 next_history;

// Colours are blended after a reversible tone map. Otherwise one very bright sample would outweigh
// all the others, and bright edges would stay jagged. In YCoCg, a box fits them more tightly.
vec4 compress(vec4 light) {
    vec3 c = clamp(light.rgb, 0.0, 65504.0);
    vec3 ycocg = vec3(c.r + 2.0 * c.g + c.b, 2.0 * (c.r - c.b), 2.0 * c.g - c.r - c.b) / 4.0;
    return vec4(ycocg / (1.0 + ycocg.x), light.a);
}

vec4 expand(vec4 compressed) {
    vec3 c = compressed.xyz / max(1.0 - compressed.x, 1.0 / 65504.0);
    return vec4(clamp(vec3(c.x + c.y - c.z, c.x + c.z, c.x - c.y - c.z), 0.0, 65504.0), compressed.a);
}

// Catmull-Rom in five bilinear taps. Plain bilinear would blur the history more with every frame.
vec4 history_at(vec2 uv) {
    vec2 size = vec2(textureSize(history, 0));
    vec2 centre = floor(uv * size - 0.5) + 0.5, f = uv * size - centre;
    vec2 w0 = f * (f * (1.0 - 0.5 * f) - 0.5), w2 = f * (0.5 + f * (2.0 - 1.5 * f));
    vec2 w3 = f * f * (0.5 * f - 0.5), w12 = 1.0 - w0 - w3;
    vec2 low = (centre - 1.0) / size, mid = (centre + w2 / w12) / size, high = (centre + 2.0) / size;
    vec4 sides = vec4(w0.x * w12.y, w3.x * w12.y, w12.x * w0.y, w12.x * w3.y);
    vec4 sum = compress(textureLod(history, mid, 0.0)) * w12.x * w12.y +
               compress(textureLod(history, vec2(low.x, mid.y), 0.0)) * sides.x +
               compress(textureLod(history, vec2(high.x, mid.y), 0.0)) * sides.y +
               compress(textureLod(history, vec2(mid.x, low.y), 0.0)) * sides.z +
               compress(textureLod(history, vec2(mid.x, high.y), 0.0)) * sides.w;
    return sum / (w12.x * w12.y + dot(sides, vec4(1.0)));
}

void main() {
    ivec2 size = textureSize(color_buffer, 0), pixel = ivec2(gl_FragCoord.xy), nearest = pixel;
    vec4 current = compress(texelFetch(color_buffer, pixel, 0));
    vec4 lowest = current, highest = current, mean = vec4(0.0), squares = vec4(0.0);
    float nearest_depth = 0.0; // reversed, so greater is nearer
    for (int i = 0; i < 9; i++) {
        ivec2 at = clamp(pixel + ivec2(i % 3, i / 3) - 1, ivec2(0), size - 1);
        vec4 neighbour = compress(texelFetch(color_buffer, at, 0));
        lowest = min(lowest, neighbour);
        highest = max(highest, neighbour);
        mean += neighbour / 9.0;
        squares += neighbour * neighbour / 9.0;
        float depth = texelFetch(depth_buffer, at, 0).r;
        if (depth > nearest_depth) {
            nearest_depth = depth;
            nearest = at;
        }
    }

    // An edge moves with the surface in front, also in the frames whose sample misses that surface.
    vec2 motion = texelFetch(motion_buffer, nearest, 0).xy;
    vec2 was = gl_FragCoord.xy / vec2(size) + motion;

    // A history that is unlike all the neighbours shows something that has gone, so it is clamped.
    // In motion the box shrinks to their standard deviation. At rest it stays wide, which keeps
    // details that are thinner than a pixel.
    float moving = min(length(motion * vec2(size)) / 2.0, 1.0);
    vec4 spread = sqrt(max(squares - mean * mean, 0.0)) * mix(3.0, 1.25, moving);
    vec4 old = clamp(clamp(history_at(was), mean - spread, mean + spread), lowest, highest);

    // Resampling softens a moving history, so it is replaced sooner.
    float weight = was == clamp(was, 0.0, 1.0) ? max(blend.new_weight, 0.15 * moving) : 1.0;
    result = next_history = expand(mix(old, current, weight));
}
#endif
