// Depth alone, for the depth pass and for shadow maps.
#version 450
#pragma stages vertex
#define POSITION_ONLY
#include "mesh.glsl"
