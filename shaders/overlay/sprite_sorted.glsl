// Sprites stay where they were written, and each instance is the place of one.
#version 450
#pragma stages vertex fragment
#define SORTED
#include "include/sprite_stages.glsl"
