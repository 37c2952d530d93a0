// Clears the viewport's part of a depth target.
#version 450
#include "fullscreen.glsl"

#ifdef FRAGMENT
void main() {}
#endif
