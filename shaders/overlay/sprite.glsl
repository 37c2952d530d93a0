// Each instance is a sprite.
#version 450
#pragma stages vertex fragment
#include "include/sprite_stages.glsl"
