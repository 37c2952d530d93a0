#include "effects.h"

void put_placed(buffer *out, const char *tag, const char *name, vec position, vec rotation) {
    if (name)
        put(out, "<%s Name=\"%s\"", tag, name);
    else
        put(out, "<%s Name=\"%s_%zu\"", tag, tag, out->size);
    put(out, " WorldPos=\"%.4f %.4f %.4f\" Rotation=\"%.6f %.6f %.6f\"", XYZ(position),
        XYZ(rotation));
}

/* The rotation that points -Z along a direction. */
static vec aim(vec direction) {
    return VEC(asin(unit(direction).y), atan2(-direction.x, -direction.z), 0);
}

static void put_flicker(buffer *out, const flicker *desc, double radius, double specular) {
    static const char *const spans[] = {"On", "Off", "OnFade", "OffFade"};
    const double *seconds[] = {desc->own_seconds, desc->other_seconds, desc->fade_seconds,
                               desc->fade_seconds};
    put(out,
        " FlickerActive=\"true\" FlickerFade=\"true\" FlickerOffColor=\"%g %g %g %g\" "
        "FlickerOffRadius=\"%g\"",
        XYZ(desc->other_color), specular, radius);
    for (size_t i = 0; i < COUNT_OF(spans); i++)
        put(out, " Flicker%sMinLength=\"%g\" Flicker%sMaxLength=\"%g\"", spans[i], seconds[i][0],
            spans[i], seconds[i][1]);
}

void put_light(buffer *out, const light *desc) {
    bool is_spot = length(desc->direction) > 0;
    put_placed(out, is_spot ? "SpotLight" : "PointLight", desc->name, desc->position,
               is_spot ? aim(desc->direction) : grey(0));
    put(out, " DiffuseColor=\"%g %g %g %g\" Radius=\"%g\"", XYZ(desc->color), desc->specular,
        desc->radius);
    if (is_spot)
        put(out, " FOV=\"%g\" NearClipPlane=\"%g\"", desc->fov, fmax(desc->near_plane, 0.1));
    if (desc->shadows)
        put(out, " CastShadows=\"true\" ShadowResolution=\"%s\"", desc->shadows);
    if (desc->falloff)
        put(out, " FalloffMap=\"%s\"", desc->falloff);
    if (desc->gobo)
        put(out, " Gobo=\"%s\"", desc->gobo);
    if (desc->flicker)
        put_flicker(out, desc->flicker, desc->radius, desc->specular);
    put(out, " />\n");
}

void put_box_light(buffer *out, vec low, vec high, vec color, bool adds) {
    put_placed(out, "BoxLight", NULL, mix(low, high, 0.5), grey(0));
    put(out, " Size=\"%g %g %g\" DiffuseColor=\"%g %g %g 0\" BlendFunc=\"%d\" />\n",
        XYZ(subtract(high, low)), XYZ(color), adds);
}

void put_billboard(buffer *out, const billboard *desc) {
    bool has_axis = length(desc->axis) > 0;
    vec rotation =
        has_axis ? add(aim(scale(desc->axis, -1)), VEC(PI / 2, 0, 0)) : VEC(0, desc->yaw, 0);
    put_placed(out, "Billboard", NULL, desc->position, rotation);
    put(out,
        " MaterialFile=\"%s.mat\" BillboardType=\"%s\" BillboardSize=\"%g %g\" BillboardColor=\"%g "
        "%g %g 1\"",
        desc->material,
        desc->is_fixed ? "FixedAxis"
        : has_axis     ? "Axis"
                       : "Point",
        desc->width, desc->height, XYZ(desc->color));
    if (desc->halo_source > 0)
        put(out, " IsHalo=\"true\" HaloSourceSize=\"%g %g %g\" BillboardOffset=\"%g\"",
            XYZ(grey(desc->halo_source)), fmin(desc->width / 3, 0.8));
    if (desc->light)
        put(out, " ConnectLight=\"%s\"", desc->light);
    put(out, " />\n");
}

void put_particles(buffer *out, const char *system, vec position) {
    put_placed(out, "ParticleSystem", NULL, position, grey(0));
    put(out, " File=\"%s.ps\" />\n", system);
}
