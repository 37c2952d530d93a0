// Clears the viewport's part of a depth target.
#version 450
#pragma stages vertex
#include "fullscreen.glsl"
