// Instance N shows its sixteen attributes in the Nth row, four to a pixel.
#version 450
#pragma stages vertex fragment
#define OWN_VERTEX_MAIN
#include "rect.inc"

#define FOURS(X) X(0, 0, 1, 2, 3) X(1, 4, 5, 6, 7) X(2, 8, 9, 10, 11) X(3, 12, 13, 14, 15)

#ifdef VERTEX
#define INPUT(n) layout(location = n) in uint in##n;
#define DECLARE(n, a, b, c, d) \
    INPUT(a) INPUT(b) INPUT(c) INPUT(d) layout(location = n) flat out uvec4 four##n;
#define PASS(n, a, b, c, d) four##n = uvec4(in##a, in##b, in##c, in##d);
FOURS(DECLARE)

void main() {
    place_corner();
    gl_Position.y -= float(gl_InstanceIndex) * (rect.box.w - rect.box.y);
    FOURS(PASS)
}
#else
#define DECLARE(n, a, b, c, d) layout(location = n) flat in uvec4 four##n;
FOURS(DECLARE)
layout(location = 0) out uvec4 color;

void main() {
    int x = int(gl_FragCoord.x);
    color = x == 0 ? four0 : x == 1 ? four1 : x == 2 ? four2 : four3;
}
#endif
