#include "material.h"

#include <stdlib.h>

static const char *or_else(const char *text, const char *fallback) {
    return text ? text : fallback;
}

void save_material(const material *desc) {
    buffer out = {0};
    put(&out, "<Material>\n<Main Type=\"%s\" BlendMode=\"%s\" />\n<TextureUnits>\n",
        or_else(desc->type, "SolidDiffuse"), or_else(desc->blend, "Add"));
    put(&out, "<Diffuse File=\"%s.%s\" Wrap=\"%s\" AnimMode=\"%s\" AnimFrameTime=\"%g\" />\n",
        desc->name, image_extension(desc->diffuse_format), desc->clamps ? "ClampToEdge" : "Repeat",
        or_else(desc->frame_mode, "None"), desc->frame_mode ? desc->frame_seconds : 1);
    put(&out,
        "%s</TextureUnits>\n<SpecificVariables>\n%s</SpecificVariables>\n<UvAnimations>\n%s</"
        "UvAnimations>\n</Material>\n",
        or_else(desc->units, ""), or_else(desc->variables, ""), or_else(desc->uv_motions, ""));
    save(&out, "textures/%s.mat", desc->name);
}

static void save_unit(buffer *units, const solid *desc, const char *role, image *picture,
                      const char *suffix, image_format format) {
    char name[64];
    snprintf(name, sizeof name, "%s_%s", desc->name, suffix);
    image_save(picture, name, format);
    put(units, "<%s File=\"%s.%s\" />\n", role, name, image_extension(format));
}

/* Green points down the image. */
static image normals_of(const double *depths, int side, double relief) {
    image normals = image_create(side, side);
    int wrap = side - 1;
    for (int y = 0; y < side; y++) {
        for (int x = 0; x < side; x++) {
            double across =
                depths[y * side + ((x + 1) & wrap)] - depths[y * side + ((x - 1) & wrap)];
            double down = depths[((y + 1) & wrap) * side + x] - depths[((y - 1) & wrap) * side + x];
            vec normal = unit(VEC(across, down, 2 / (relief * side)));
            image_set(&normals, x, y, (rgba){advance(grey(0.5), normal, 0.5), 1});
        }
    }
    return normals;
}

void bake_solid(const solid *desc) {
    int side = desc->side;
    image diffuse = image_create(side, side), specular = image_create(side, side);
    image glow = image_create(side, side), mask = image_create(side, side);
    double *depths = resize(NULL, sizeof *depths * side * side);
    for (int y = 0; y < side; y++) {
        for (int x = 0; x < side; x++) {
            texel t = desc->texel_at((x + 0.5) / side, (y + 0.5) / side);
            depths[y * side + x] = t.depth;
            image_set(&diffuse, x, y, (rgba){t.color, 1});
            image_set(&specular, x, y, (rgba){{t.specular, t.gloss, 0}, 1});
            image_set(&glow, x, y, (rgba){t.glow, 1});
            image_set(&mask, x, y, (rgba){grey(1), desc->has_parallax ? t.depth : t.mask});
        }
    }
    image normals = normals_of(depths, side, desc->relief);
    free(depths);

    buffer units = {0};
    image_save(&diffuse, desc->name, DDS_BC1);
    save_unit(&units, desc, "NMap", &normals, "nrm", DDS_RGBA);
    save_unit(&units, desc, "Specular", &specular, "spec", DDS_BC1);
    if (desc->glows)
        save_unit(&units, desc, "Illumination", &glow, "illum", DDS_BC1);
    else
        free(glow.pixels);
    if (desc->has_parallax)
        save_unit(&units, desc, "Height", &mask, "height", DDS_BC3);
    else if (desc->is_cut_out)
        save_unit(&units, desc, "Alpha", &mask, "alpha", PNG_GREY);
    else if (desc->reflects)
        save_unit(&units, desc, "CubeMapAlpha", &mask, "mask", PNG_GREY);
    else
        free(mask.pixels);
    if (desc->reflects)
        put(&units, "<CubeMap File=\"surroundings.dds\" Type=\"Cube\" />\n");

    char variables[128];
    snprintf(variables, sizeof variables,
             "<Var Name=\"HeightMapScale\" Value=\"%g\" />\n" VARIABLE(FrenselPow, 3),
             desc->relief);
    save_material(&(material){.name = desc->name, .units = units.bytes, .variables = variables});
    free(units.bytes);
}
