// Materials as uniform blocks and bind groups, and the choice of programs that draw them.
#include "passes/content.h"

#include "gpu_types.h"
#include "scene/material.h"

#include <string.h>

_Static_assert(LN_SLOT_COUNT == LN_TEXTURE_SLOT_COUNT, "the shaders' slots are out of date");

enum {
    STRIDE = (sizeof(struct ln_gpu_material) + RHI_BINDING_ALIGNMENT - 1) / RHI_BINDING_ALIGNMENT *
             RHI_BINDING_ALIGNMENT,
    COLOR_SLOTS = 1 << LN_TEXTURE_BASE_COLOR | 1 << LN_TEXTURE_EMISSIVE |
                  1 << LN_TEXTURE_SPECULAR_COLOR | 1 << LN_TEXTURE_SUBSURFACE |
                  1 << LN_TEXTURE_REFLECTION,
};

// Below this, Amnesia's blended materials have no effect, even in modes that ignore alpha.
#define FAINTEST_ALPHA 0.01F

static const ln_material_record default_material = {
    .desc = {.base_color = {1, 1, 1, 1},
             .roughness = 1,
             .specular = 1,
             .specular_color = {1, 1, 1},
             .ior = 1.5F,
             .shininess = 32},
};

// A material, with the image that each slot shows now.
typedef struct resolved_material {
    const ln_material_record *record;
    uint32_t images[LN_TEXTURE_SLOT_COUNT];
    uint32_t filled; // a bit for each slot
    bool two_channel_normals, flips;
} resolved_material;

static resolved_material resolve(const ln_scene *scene, const ln_material_record *record) {
    resolved_material material = {.record = record};
    for (uint32_t slot = 0; slot < LN_TEXTURE_SLOT_COUNT; slot++) {
        ln_image image = record->desc.textures[slot].image;
        uint32_t shown = ln_shown_image(scene, image);
        const ln_image_record *pixels = ln_pool_at(&scene->images, shown);
        if (!pixels || (slot == LN_TEXTURE_REFLECTION && !pixels->desc.cube))
            continue;
        material.images[slot] = shown;
        material.filled |= 1U << slot;
        material.flips |= shown != ln_slot(image.id);
        material.two_channel_normals |=
            slot == LN_TEXTURE_NORMAL && pixels->desc.format == LN_IMAGE_BC5;
    }
    return material;
}

static bool has(const resolved_material *material, ln_texture_slot slot) {
    return material->filled >> slot & 1;
}

static ln_light_model model_of(ln_shading shading) {
    if (shading >= LN_SHADING_AMNESIA_SOLID)
        return LN_MODEL_AMNESIA;
    return shading == LN_SHADING_PBR ? LN_MODEL_PBR : LN_MODEL_PHONG;
}

// Whether it needs the EXTENDED variant of its programs.
static bool is_extended(const resolved_material *material) {
    const ln_material_desc *desc = &material->record->desc;
    if (has(material, LN_TEXTURE_HEIGHT) ||
        (has(material, LN_TEXTURE_OPACITY) && desc->blend >= LN_BLEND_ALPHA))
        return true;
    if (model_of(desc->shading) == LN_MODEL_AMNESIA)
        return has(material, LN_TEXTURE_REFLECTION);
    return has(material, LN_TEXTURE_SPECULAR) || has(material, LN_TEXTURE_SPECULAR_COLOR) ||
           has(material, LN_TEXTURE_TINT_MASK) || desc->subsurface.a > 0;
}

// Of Amnesia's Decal, Translucent and Water.
static void add_blending_traits(const resolved_material *material, ln_material_traits *traits) {
    const ln_material_desc *desc = &material->record->desc;
    const ln_amnesia_material *values = &desc->amnesia;
    traits->water = desc->shading == LN_SHADING_AMNESIA_WATER;
    if (desc->blend < LN_BLEND_ALPHA) {
        traits->blend = traits->water ? LN_BLEND_MULTIPLY : LN_BLEND_ALPHA;
        traits->cutout = false;
    }
    if (desc->shading == LN_SHADING_AMNESIA_DECAL) {
        traits->layer = LN_LAYER_DECAL;
        traits->forward_program = LN_PROGRAM_decal;
        return;
    }
    bool has_cube = has(material, LN_TEXTURE_REFLECTION);
    traits->layer = LN_LAYER_TRANSLUCENT;
    traits->forward_program = LN_PROGRAM_translucent;
    traits->refracts = values->refraction && values->refraction_scale != 0;
    traits->reflects = traits->water ? values->water_reflection : has_cube;
    traits->mirrors = traits->reflects && !has_cube;
}

static ln_material_traits traits_of(const resolved_material *material) {
    const ln_material_desc *desc = &material->record->desc;
    ln_light_model model = model_of(desc->shading);
    bool extended = is_extended(material);
    bool cutout = desc->blend == LN_BLEND_CUTOUT;
    ln_program forward = LN_PROGRAM_forward_pbr + 2 * model + extended;
    ln_layer layer = desc->subsurface.a > 0 ? LN_LAYER_OPAQUE_FORWARD : LN_LAYER_OPAQUE;
    if (desc->shading == LN_SHADING_GOURAUD || desc->shading == LN_SHADING_UNLIT) {
        forward = desc->shading == LN_SHADING_GOURAUD ? LN_PROGRAM_gouraud : LN_PROGRAM_unlit;
        layer = LN_LAYER_OPAQUE_FORWARD;
    }
    if (desc->blend >= LN_BLEND_ALPHA || desc->no_depth_test)
        layer = LN_LAYER_TRANSLUCENT;
    ln_material_traits traits = {
        .layer = (uint8_t)layer,
        .model = (uint8_t)model,
        .forward_program = (uint8_t)forward,
        .gbuffer_program = (uint8_t)(LN_PROGRAM_gbuffer_pbr + 2 * model + extended),
        .blend = (uint8_t)desc->blend,
        .cutout = cutout,
        .double_sided = desc->double_sided,
        .no_depth_test = desc->no_depth_test,
        .glows = desc->glow > 0,
        .follows_light_level = desc->amnesia.affected_by_light_level,
    };
    if (desc->shading > LN_SHADING_AMNESIA_SOLID)
        add_blending_traits(material, &traits);
    return traits;
}

// The texture's own transform, after the material's motion.
static void pack_uv_rows(const ln_material_record *record, const ln_texture *texture,
                         ln_vec4 rows[2]) {
    float c = cosf(texture->rotation), s = sinf(texture->rotation);
    const float own[2][3] = {{c * texture->scale.x, s * texture->scale.y, texture->offset.x},
                             {-s * texture->scale.x, c * texture->scale.y, texture->offset.y}};
    static const float still[2][3] = {{1, 0, 0}, {0, 1, 0}};
    const float(*motion)[3] = texture->uv_set == 0 ? record->uv_motion : still;
    for (int i = 0; i < 2; i++) {
        rows[i] = (ln_vec4){own[i][0] * motion[0][0] + own[i][1] * motion[1][0],
                            own[i][0] * motion[0][1] + own[i][1] * motion[1][1],
                            own[i][0] * motion[0][2] + own[i][1] * motion[1][2] + own[i][2],
                            (float)texture->uv_set};
    }
}

static uint32_t flags_of(const resolved_material *material, const ln_material_traits *traits) {
    const ln_material_desc *desc = &material->record->desc;
    bool amnesia = traits->model == LN_MODEL_AMNESIA;
    bool wants_alpha = desc->state.alpha_to_coverage || ln_has_equation(desc->state.color_blend) ||
                       ln_has_equation(desc->state.alpha_blend);
    bool replaces_alpha =
        has(material, LN_TEXTURE_OPACITY) || desc->shading == LN_SHADING_AMNESIA_SOLID;
    return material->filled * LN_MATERIAL_FIRST_SLOT |
           (material->two_channel_normals ? LN_MATERIAL_TWO_CHANNEL_NORMALS : 0) |
           (desc->shading == LN_SHADING_FLAT ? LN_MATERIAL_FLAT : 0) |
           (replaces_alpha ? LN_MATERIAL_OPACITY_TEXTURE : 0) |
           (traits->layer > LN_LAYER_DECAL ? LN_MATERIAL_BLENDED : 0) |
           (wants_alpha ? LN_MATERIAL_OUTPUTS_ALPHA : 0) |
           (traits->cutout && desc->amnesia.dithered_cutout ? LN_MATERIAL_DITHERED : 0) |
           (amnesia ? LN_MATERIAL_DEPTH_IN_ALPHA : 0) |
           (desc->amnesia.refraction_normals ? LN_MATERIAL_REFRACTS_BY_SHAPE : 0) |
           (traits->mirrors ? LN_MATERIAL_MIRRORS : 0);
}

static void pack_amnesia(const ln_material_desc *desc, const ln_material_traits *traits,
                         struct ln_gpu_material *packed) {
    const ln_amnesia_material *values = &desc->amnesia;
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

// Factors are zeroed where a white stand-in texture wouldn't be neutral.
static struct ln_gpu_material pack(const resolved_material *material,
                                   const ln_material_traits *traits) {
    const ln_material_desc *desc = &material->record->desc;
    float normal_scale = has(material, LN_TEXTURE_NORMAL) ? desc->normal_scale : 0;
    float reflectance = 1;
    if (traits->model == LN_MODEL_PBR)
        reflectance = powf((desc->ior - 1) / (desc->ior + 1), 2);
    else if (traits->model == LN_MODEL_AMNESIA)
        reflectance = has(material, LN_TEXTURE_SPECULAR);
    struct ln_gpu_material packed = {
        .emissive = desc->emissive,
        .glow = desc->glow,
        .specular_color = ln_scale(desc->specular_color, reflectance),
        .specular = glm_clamp_zo(desc->specular),
        .metallic = glm_clamp_zo(desc->metallic),
        .roughness =
            glm_clamp_zo(traits->model == LN_MODEL_PBR ? desc->roughness
                                                       : log2f(fmaxf(desc->shininess, 1)) / 12),
        .occlusion_strength = desc->occlusion_strength,
        .alpha_cutoff = traits->cutout ? desc->alpha_cutoff : -FLT_MAX,
        .normal_scale = {normal_scale, desc->normal_green_down ? -normal_scale : normal_scale},
        .height_scale = has(material, LN_TEXTURE_HEIGHT) ? desc->height_scale : 0,
        .flags = flags_of(material, traits),
        .reflection = has(material, LN_TEXTURE_REFLECTION),
        .blend = traits->blend,
    };
    pack_amnesia(desc, traits, &packed);
    memcpy(&packed.base_color, &desc->base_color, sizeof packed.base_color);
    memcpy(packed.parameters, desc->shader.parameters, sizeof packed.parameters);
    memcpy(&packed.subsurface, &desc->subsurface, sizeof packed.subsurface);
    for (uint32_t i = 0; i < LN_MAX_TINTS; i++) {
        ln_vec3 tint = has(material, LN_TEXTURE_TINT_MASK) ? desc->tints[i] : (ln_vec3){1, 1, 1};
        packed.tints[i] = (ln_vec4){tint.x, tint.y, tint.z, 0};
    }
    for (uint32_t slot = 0; slot < LN_TEXTURE_SLOT_COUNT; slot++) {
        if (has(material, slot))
            pack_uv_rows(material->record, &desc->textures[slot], &packed.uv_rows[2 * slot]);
    }
    return packed;
}

static rhi_sampler sampler_for(ln_gpu *gpu, const ln_sampler *sampler, uint32_t anisotropy) {
    static const rhi_address addresses[] = {[LN_WRAP_REPEAT] = RHI_ADDRESS_REPEAT,
                                            [LN_WRAP_CLAMP] = RHI_ADDRESS_CLAMP,
                                            [LN_WRAP_MIRROR] = RHI_ADDRESS_MIRROR};
    static const rhi_filter filters[] = {
        [LN_FILTER_LINEAR] = RHI_FILTER_LINEAR, [LN_FILTER_NEAREST] = RHI_FILTER_NEAREST};
    bool trilinear = !sampler->no_mips && sampler->min_filter == LN_FILTER_LINEAR &&
                     sampler->mag_filter == LN_FILTER_LINEAR &&
                     sampler->mip_filter == LN_FILTER_LINEAR;
    rhi_sampler_desc desc = {.min_filter = filters[sampler->min_filter],
                             .mag_filter = filters[sampler->mag_filter],
                             .mip_filter = filters[sampler->mip_filter],
                             .address_u = addresses[sampler->wrap_u],
                             .address_v = addresses[sampler->wrap_v],
                             .max_anisotropy = trilinear ? anisotropy : 1};
    return ln_gpu_sampler(gpu, &desc);
}

typedef struct updater {
    ln_materials *materials;
    ln_textures *textures;
    ln_gpu *gpu;
    const ln_scene *scene;
} updater;

static void release_group(ln_material_entry *entry, rhi_device *device) {
    if (!entry->flips)
        rhi_bind_group_destroy(device, entry->group);
    entry->group = (rhi_bind_group){0};
}

// True if it now shows other textures.
static bool update_group(const updater *u, uint32_t index, const resolved_material *material) {
    rhi_binding bindings[LN_TEXTURE_SLOT_COUNT + 1];
    uint64_t hash = ln_hash_in(LN_HASH_START, u->materials->buffer.handle.id);
    for (uint32_t slot = 0; slot < LN_TEXTURE_SLOT_COUNT; slot++) {
        const ln_sampler *sampler = &material->record->desc.textures[slot].sampler;
        rhi_binding *binding = &bindings[slot];
        bool cube = slot == LN_TEXTURE_REFLECTION;
        *binding = ln_gpu_exact(u->gpu, cube ? u->textures->white_cube : u->textures->white);
        if (has(material, slot)) {
            binding->texture = ln_image_texture(u->textures, u->gpu, u->scene,
                                                material->images[slot], COLOR_SLOTS >> slot & 1);
            bool by_level = cube || slot == LN_TEXTURE_HEIGHT;
            binding->sampler =
                sampler_for(u->gpu, sampler, by_level ? 1 : u->materials->anisotropy);
            binding->range.mip_count = sampler->no_mips;
        }
        hash = ln_hash_in(ln_hash_in(ln_hash_in(hash, binding->texture.id), binding->sampler.id),
                          binding->range.mip_count);
    }
    bindings[LN_TEXTURE_SLOT_COUNT] =
        (rhi_binding){.buffer = u->materials->buffer.handle, .offset = (uint64_t)index * STRIDE};

    ln_material_entry *entry = &u->materials->entries.items[index];
    bool changed = hash != entry->binding_hash;
    if (changed || entry->flips || material->flips) {
        release_group(entry, u->gpu->device);
        entry->group = (material->flips ? ln_gpu_group : ln_gpu_create_group)(
            u->gpu, LN_PROGRAM_depth_cutout, 1, bindings, LN_COUNT_OF(bindings));
    }
    entry->flips = material->flips;
    entry->binding_hash = hash;
    return changed;
}

// Without `edited`, the material is uploaded only if its textures turn out to have changed.
static void update_material(const updater *u, uint32_t slot, bool edited) {
    ln_materials *materials = u->materials;
    ln_material_entry *entry = &materials->entries.items[slot];
    const ln_material_record *record =
        slot ? ln_pool_at(&u->scene->materials, slot) : &default_material;
    if (!record) {
        materials->regrouped |= entry->id != 0;
        release_group(entry, u->gpu->device);
        *entry = (ln_material_entry){0};
        return;
    }
    resolved_material material = resolve(u->scene, record);
    if (!update_group(u, slot, &material) && !edited)
        return;
    ln_material_traits traits = traits_of(&material);
    ln_override_traits(&record->desc, &traits);
    traits.override = ln_override_of(materials, u->gpu, &record->desc);
    uint32_t id = slot ? u->scene->materials.ids[slot] : 0;
    materials->regrouped |= entry->id != id || memcmp(&entry->traits, &traits, sizeof traits) != 0;
    materials->cutouts_changed |= traits.cutout;
    entry->id = id;
    entry->traits = traits;
    uint8_t *staged = ln_gpu_write(u->gpu, materials->buffer, (uint64_t)slot * STRIDE, STRIDE);
    if (staged) {
        struct ln_gpu_material packed = pack(&material, &traits);
        memcpy(staged, &packed, sizeof packed);
        memset(staged + sizeof packed, 0, STRIDE - sizeof packed);
    }
}

void ln_materials_update(ln_materials *materials, ln_textures *textures, ln_gpu *gpu,
                         const ln_scene *scene, uint32_t anisotropy) {
    const ln_pool *pool = &scene->materials;
    uint32_t count = LN_MAX(pool->end, 1);
    if (!ln_gpu_allocated(gpu, ln_array_resize(&materials->entries, count)))
        return;
    bool lost = ln_gpu_reserve(gpu, &materials->buffer, (uint64_t)count * STRIDE,
                               RHI_BUFFER_UNIFORM, "materials");
    bool rebind = lost || textures->dropped || anisotropy != materials->anisotropy ||
                  scene->environment.color_space != materials->color_space;
    materials->anisotropy = anisotropy;
    materials->color_space = scene->environment.color_space;
    materials->regrouped = materials->cutouts_changed = false;

    updater u = {materials, textures, gpu, scene};
    for (uint32_t slot = 0; slot < count && ln_gpu_ok(gpu); slot++) {
        bool edited = lost || (slot > 0 && pool->stamps[slot] > materials->seen);
        if (edited || rebind || materials->entries.items[slot].flips)
            update_material(&u, slot, edited);
    }
    materials->seen = pool->revision;
}

void ln_materials_free(ln_materials *materials, rhi_device *device) {
    for (uint32_t i = 0; i < materials->entries.count; i++)
        release_group(&materials->entries.items[i], device);
    rhi_buffer_destroy(device, materials->buffer.handle);
    ln_array_free(&materials->entries);
}
