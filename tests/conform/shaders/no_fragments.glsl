// A rectangle without a fragment stage.
#version 450
#pragma stages vertex
#include "rect.inc"
