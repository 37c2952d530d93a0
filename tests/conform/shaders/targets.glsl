// Target N gets the colour times (N + 1) / 8.
#version 450
#pragma stages vertex fragment
#include "rect.inc"

#ifdef FRAGMENT
#define TARGETS(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7)
#define DECLARE(n) layout(location = n) out vec4 color##n;
#define WRITE(n) color##n = rect.color * (float(n + 1) / 8.0);
TARGETS(DECLARE)

void main() {
    TARGETS(WRITE)
}
#endif
