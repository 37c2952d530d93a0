/* .mat files, and the textures of solid materials. */
#ifndef DEMO_MATERIAL_H
#define DEMO_MATERIAL_H

#include "image.h"
#include "output.h"

#define VARIABLE(name, value) "<Var Name=\"" #name "\" Value=\"" #value "\" />\n"
#define TEXTURE_UNIT(role, file) "<" #role " File=\"" file "\" />\n"
#define UV_MOTION(type, axis, speed, amplitude)                          \
    "<UvAnimation Type=\"" #type "\" Axis=\"" #axis "\" Speed=\"" #speed \
    "\" Amplitude=\"" #amplitude "\" />\n"

typedef struct material {
    const char *name;
    const char *type;  /* default SolidDiffuse */
    const char *blend; /* default Add */
    image_format diffuse_format;
    bool clamps;
    const char *frame_mode; /* Loop or Oscillate, if the diffuse texture is animated */
    double frame_seconds;
    const char *units, *variables, *uv_motions; /* elements, from the macros above */
} material;

/* Its diffuse texture has the material's name. */
void save_material(const material *desc);

typedef struct texel {
    vec color;
    double depth; /* below the surface, from 0 to 1 */
    double specular, gloss;
    double mask; /* for Alpha or CubeMapAlpha */
    vec glow;
} texel;

typedef struct solid {
    const char *name;
    texel (*texel_at)(double u, double v);
    int side;
    double relief; /* what a depth of 1 is, in texture widths */
    bool has_parallax, glows, is_cut_out, reflects;
} solid;

/* Writes the material and all of its textures. */
void bake_solid(const solid *desc);

#endif
