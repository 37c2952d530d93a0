// As batch_storage.glsl, with its records in a vertex buffer.
#version 450
#pragma stages vertex fragment
#ifdef VERTEX
layout(location = 1) in uvec2 record;
#endif
#define COLUMN record.x
#define VALUE record.y
#include "batch_stages.glsl"
