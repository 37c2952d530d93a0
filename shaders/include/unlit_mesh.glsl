// The start of a program that draws meshes, cut-outs among them, with no lights.
#define MODEL MODEL_PBR
#define CUTOUT
#include "mesh.glsl"

#ifdef FRAGMENT
#include "blend.glsl"
#include "material_surface.glsl"

layout(location = 0) out vec4 o_color;
#endif
