#ifndef MATH_GLSL
#define MATH_GLSL

// Keeps a loop rolled. Without it, the HLSL compiler spends seconds trying to unroll each one.
#extension GL_EXT_control_flow_attributes : require
#define LOOP [[dont_unroll]]

const float PI = 3.14159265;

float clamp01(float x) {
    return clamp(x, 0.0, 1.0);
}

float square(float x) {
    return x * x;
}

float max3(vec3 v) {
    return max(v.x, max(v.y, v.z));
}

// The built-ins are undefined at zero, and drivers differ there.
vec3 safe_normalize(vec3 v) {
    return v * inversesqrt(max(dot(v, v), 1e-36));
}

float safe_pow(float x, float exponent) {
    return exp2(max(log2(max(x, 1e-12)) * exponent, -100.0));
}

vec2 sign_not_zero(vec2 v) {
    return step(0.0, v) * 2.0 - 1.0;
}

// Where a line enters and leaves a box around the origin, in multiples of `ray`. It misses if x > y.
vec2 box_span(vec3 start, vec3 ray, vec3 extent) {
    vec3 inverse = (step(0.0, ray) * 2.0 - 1.0) / max(abs(ray), 1e-12);
    vec3 middle = -start * inverse, reach = extent * abs(inverse);
    return vec2(max3(middle - reach), -max3(-middle - reach));
}

// Unit vectors as points of the square from -1 to 1.
vec2 encode_octahedral(vec3 n) {
    vec2 p = n.xy / max(abs(n.x) + abs(n.y) + abs(n.z), 1e-12);
    return n.z >= 0.0 ? p : (1.0 - abs(p.yx)) * sign_not_zero(p);
}

vec3 decode_octahedral(vec2 p) {
    float z = 1.0 - abs(p.x) - abs(p.y);
    return normalize(vec3(p - max(-z, 0.0) * sign_not_zero(p), z));
}

vec3 encode_srgb(vec3 c) {
    vec3 curve = 1.055 * pow(max(c, 1e-6), vec3(1.0 / 2.4)) - 0.055;
    return mix(c * 12.92, curve, step(0.0031308, c));
}

vec3 decode_srgb(vec3 c) {
    vec3 curve = pow((max(c, 0.0) + 0.055) / 1.055, vec3(2.4));
    return mix(c / 12.92, curve, step(0.04045, c));
}

// From 0 to 15: the rank of a pixel in a 4x4 ordered dither.
uint bayer_rank(uvec2 pixel) {
    uint mixed = pixel.x ^ pixel.y;
    return (mixed & 1u) << 3 | (pixel.y & 1u) << 2 | (mixed & 2u) | (pixel.y & 2u) >> 1;
}

// One of `count` points spread evenly over the unit square.
vec2 fibonacci_point(uint index, uint count) {
    return vec2((float(index) + 0.5) / float(count), float(index * 2654435769u >> 8) / 16777216.0);
}

// The direction through a point of a cube's face, which runs from -1 to 1 from its top left.
vec3 cube_direction(uint face, vec2 p) {
    float side = (face & 1u) == 0u ? 1.0 : -1.0;
    vec3 along_x = vec3(side, -p.y, -side * p.x);
    vec3 along_y = vec3(p.x, side, side * p.y);
    vec3 along_z = vec3(side * p.x, -p.y, side);
    return face < 2u ? along_x : face < 4u ? along_y : along_z;
}

// Its inverse: the point on the face is xy / z, and w is the face.
vec4 cube_face(vec3 d) {
    vec3 size = abs(d);
    vec3 side = step(0.0, d) * 2.0 - 1.0;
    vec4 along_x = vec4(-side.x * d.z, -d.y, size.x, 0.5 - 0.5 * side.x);
    vec4 along_y = vec4(d.x, side.y * d.z, size.y, 2.5 - 0.5 * side.y);
    vec4 along_z = vec4(side.z * d.x, -d.y, size.z, 4.5 - 0.5 * side.z);
    return size.x >= max(size.y, size.z) ? along_x : size.y >= size.z ? along_y : along_z;
}

// atan(y, x), and 0 at the origin. Drivers' own inverse functions are each off by enough to shift a
// panorama visibly, and not alike. The polynomial is Abramowitz and Stegun's 4.4.49.
float precise_angle(float y, float x) {
    float t = min(abs(x), abs(y)) / max(max(abs(x), abs(y)), 1e-30), s = t * t;
    float high = 0.1065626393 + s * (-0.07528964 + s * (0.0429096138 + s * (-0.0161657367 + s * 0.0028662257)));
    float angle = t * (1.0 + s * (-0.3333314528 + s * (0.1999355085 + s * (-0.1420889944 + s * high))));
    angle = abs(y) > abs(x) ? 0.5 * PI - angle : angle;
    angle = x < 0.0 ? PI - angle : angle;
    return y < 0.0 ? -angle : angle;
}

vec2 panorama_uv(vec3 d) {
    return vec2(0.5 + precise_angle(d.z, d.x) / (2.0 * PI), precise_angle(length(d.xz), d.y) / PI);
}

#endif
