// A rectangle for passes without colour targets.
#version 450
#pragma stages vertex fragment
#include "rect.inc"

#ifdef FRAGMENT
void main() {
}
#endif
