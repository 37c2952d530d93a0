#include "passes/amnesia/materials.h"

// Below this, its blended materials have no effect, even in modes that ignore alpha.
#define FAINTEST_ALPHA 0.01F

// Of Decal, Translucent and Water.
static void add_blending_traits(const ln_resolved_material *material, ln_material_traits *traits) {
    const ln_material_desc *desc = &material->record->desc;
    const ln_amnesia_material *values = &desc->amnesia;
    bool water = desc->shading == LN_SHADING_AMNESIA_WATER;
    if (desc->blend < LN_BLEND_ALPHA) {
        traits->blend = water ? LN_BLEND_MULTIPLY : LN_BLEND_ALPHA;
        traits->cutout = false;
    }
    traits->queue = LN_QUEUE_TRANSLUCENT;
    if (desc->shader.size)
        return;
    if (desc->shading == LN_SHADING_AMNESIA_DECAL) {
        traits->queue = LN_QUEUE_DECAL;
        traits->forward_program = LN_PROGRAM_decal_mesh;
        traits->planar_mirror = false;
        return;
    }
    bool has_cube = ln_has_texture(material, LN_TEXTURE_REFLECTION);
    traits->forward_program = LN_PROGRAM_translucent;
    traits->water = water;
    traits->refracts = values->refraction && values->refraction_scale != 0;
    traits->reflects = water ? values->water_reflection : has_cube;
    traits->reflects_scene = traits->reflects && !has_cube;
}

void ln_amnesia_traits(const ln_resolved_material *material, ln_material_traits *traits) {
    const ln_material_desc *desc = &material->record->desc;
    traits->follows_light_level = desc->amnesia.affected_by_light_level;
    // Its maps shine spots through the backs of walls.
    traits->one_sided_shadow = traits->model == LN_MODEL_AMNESIA;
    if (desc->shading > LN_SHADING_AMNESIA_SOLID)
        add_blending_traits(material, traits);
}

static uint32_t flags_of(const ln_material_desc *desc, const ln_material_traits *traits) {
    return (desc->shading == LN_SHADING_AMNESIA_SOLID ? LN_MATERIAL_OPACITY_TEXTURE : 0) |
           (traits->cutout && desc->amnesia.dithered_cutout ? LN_MATERIAL_DITHERED : 0) |
           (traits->model == LN_MODEL_AMNESIA ? LN_MATERIAL_DEPTH_IN_ALPHA : 0) |
           (desc->amnesia.refraction_normals ? LN_MATERIAL_REFRACTS_BY_SHAPE : 0) |
           (traits->reflects_scene ? LN_MATERIAL_REFLECTS_SCENE : 0);
}

void ln_amnesia_pack(const ln_resolved_material *material, const ln_material_traits *traits,
                     struct ln_gpu_material *packed) {
    const ln_material_desc *desc = &material->record->desc;
    const ln_amnesia_material *values = &desc->amnesia;
    packed->flags |= flags_of(desc, traits);
    if (traits->model == LN_MODEL_AMNESIA && !ln_has_texture(material, LN_TEXTURE_SPECULAR))
        packed->specular_color = (ln_vec3){0};
    packed->reflection = ln_has_texture(material, LN_TEXTURE_REFLECTION);
    packed->fresnel_bias = values->fresnel_bias;
    packed->fresnel_power = values->fresnel_power;
    packed->rim_strength = values->rim_strength;
    packed->rim_power = values->rim_power;
    packed->refraction_scale = values->refraction_scale;
    packed->reflection_fade_start = values->reflection_fade_start;
    if (values->reflection_fade_end > 0)
        packed->reflection_fade_scale =
            1 / fmaxf(values->reflection_fade_end - values->reflection_fade_start, 1e-6F);
    if (traits->water) {
        packed->wave_speed = values->wave_speed;
        packed->wave_amplitude = values->wave_amplitude;
        packed->wave_frequency = values->wave_frequency;
    } else if (desc->shading > LN_SHADING_AMNESIA_SOLID) {
        packed->alpha_cutoff = FAINTEST_ALPHA;
    }
}
