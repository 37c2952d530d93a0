// Image-based light: the environment, filtered on the GPU for every roughness, and the BRDF's
// table.
#include "passes/frame.h"

enum {
    MIN_SIDE = 8,
    RADIANCE_SIDE = 256,
    IRRADIANCE_SIDE = 16,
    IRRADIANCE_SAMPLES = 1024
};

static rhi_texture create_cube(ln_gpu *gpu, const char *label, rhi_format format, uint32_t side,
                               uint32_t mips) {
    rhi_texture_desc desc = {.label = label,
                             .type = RHI_TEXTURE_CUBE,
                             .format = format,
                             .width = side,
                             .height = side,
                             .mip_count = mips,
                             .usage = RHI_TEXTURE_SAMPLED | RHI_TEXTURE_STORAGE};
    return ln_gpu_texture(gpu, &desc);
}

// Runs the current program over one mip of a cube.
static void fill_level(ln_gpu *gpu, rhi_binding source, rhi_texture cube, uint32_t mip,
                       uint32_t side) {
    rhi_texture_range level = {.first_mip = mip, .mip_count = 1};
    const rhi_binding bindings[] = {source, {.texture = cube, .range = level}};
    ln_gpu_transition(gpu, cube, level, RHI_STATE_UNDEFINED, RHI_STATE_SHADER_WRITE);
    ln_gpu_bind(gpu, 0, bindings, LN_COUNT_OF(bindings));
    ln_gpu_dispatch(gpu, side, side, 6);
    ln_gpu_transition(gpu, cube, level, RHI_STATE_SHADER_WRITE, RHI_STATE_SHADER_READ);
}

// In full floats, since a sun overflows half ones.
static rhi_texture resample(ln_gpu *gpu, rhi_texture image) {
    const rhi_texture_desc *desc = rhi_texture_get_desc(gpu->device, image);
    bool cube = desc->type == RHI_TEXTURE_CUBE;
    float face_texels = (float)desc->width / (cube ? 1.0F : 4.0F);
    const float constants[] = {RADIANCE_SIDE, fmaxf(log2f(face_texels / (2 * RADIANCE_SIDE)), 0)};
    rhi_sampler_desc around = {.address_v = RHI_ADDRESS_CLAMP};
    rhi_texture result =
        create_cube(gpu, "environment", RHI_FORMAT_RGBA32_FLOAT, RADIANCE_SIDE, RHI_ALL_MIPS);
    ln_gpu_use_compute(gpu, cube ? LN_PROGRAM_environment_from_cube
                                 : LN_PROGRAM_environment_from_panorama);
    ln_gpu_push(gpu, constants, sizeof constants);
    fill_level(gpu, (rhi_binding){.texture = image, .sampler = ln_gpu_sampler(gpu, &around)},
               result, 0, RADIANCE_SIDE);
    ln_generate_mips(gpu, result);
    return result;
}

static void filter(ln_gpu *gpu, rhi_texture source, rhi_texture cube, uint32_t mip, uint32_t side,
                   float roughness, uint32_t samples) {
    const struct {
        float side, source_side, roughness;
        uint32_t samples;
    } constants = {(float)side, RADIANCE_SIDE, roughness, samples};
    // Coarser mips than this misplace the light too much.
    rhi_binding binding = ln_gpu_smooth(gpu, source);
    while (RADIANCE_SIDE >> binding.range.mip_count >= MIN_SIDE)
        binding.range.mip_count++;
    ln_gpu_use_compute(gpu, LN_PROGRAM_environment_filter);
    ln_gpu_push(gpu, &constants, sizeof constants);
    fill_level(gpu, binding, cube, mip, side);
}

static void filter_environment(ln_sky_light *sky, ln_gpu *gpu) {
    static const uint32_t samples[LN_REFLECTION_MIPS] = {1, 12, 48, 192, 512, 1024};
    rhi_texture source = resample(gpu, sky->source);
    sky->radiance = create_cube(gpu, "radiance", LN_HDR_FORMAT, RADIANCE_SIDE, LN_REFLECTION_MIPS);
    sky->irradiance = create_cube(gpu, "irradiance", LN_HDR_FORMAT, IRRADIANCE_SIDE, 1);
    for (uint32_t mip = 0; mip < LN_REFLECTION_MIPS; mip++) {
        float roughness = powf((float)mip / (LN_REFLECTION_MIPS - 1), 1 / LN_REFLECTION_MIP_CURVE);
        filter(gpu, source, sky->radiance, mip, RADIANCE_SIDE >> mip, roughness, samples[mip]);
    }
    filter(gpu, source, sky->irradiance, 0, IRRADIANCE_SIDE, 1, IRRADIANCE_SAMPLES);
    rhi_texture_destroy(gpu->device, source);
}

static rhi_texture create_brdf_table(ln_gpu *gpu) {
    rhi_texture_desc desc = {.label = "BRDF table",
                             .format = LN_HDR_FORMAT,
                             .width = LN_BRDF_TABLE_SIDE,
                             .height = LN_BRDF_TABLE_SIDE,
                             .usage = RHI_TEXTURE_SAMPLED | RHI_TEXTURE_STORAGE};
    rhi_binding table = {.texture = ln_gpu_texture(gpu, &desc)};
    ln_gpu_transition(gpu, table.texture, table.range, RHI_STATE_UNDEFINED, RHI_STATE_SHADER_WRITE);
    ln_gpu_use_compute(gpu, LN_PROGRAM_brdf_table);
    ln_gpu_bind(gpu, 0, &table, 1);
    ln_gpu_dispatch(gpu, desc.width, desc.height, 1);
    ln_gpu_transition(gpu, table.texture, table.range, RHI_STATE_SHADER_WRITE,
                      RHI_STATE_SHADER_READ);
    return table.texture;
}

void ln_sky_light_update(ln_renderer *r) {
    ln_sky_light *sky = &r->sky_light;
    ln_gpu *gpu = &r->gpu;
    const ln_environment *environment = &r->scene->environment;
    if (!sky->brdf_table.id && r->instances.any_pbr)
        sky->brdf_table = create_brdf_table(gpu);

    uint32_t slot = ln_shown_image(r->scene, environment->light);
    rhi_texture source =
        slot ? ln_image_texture(&r->textures, gpu, r->scene, slot, true) : (rhi_texture){0};
    if (source.id != sky->source.id && ln_gpu_ok(gpu)) {
        rhi_texture_destroy(gpu->device, sky->irradiance);
        rhi_texture_destroy(gpu->device, sky->radiance);
        *sky = (ln_sky_light){.source = source, .brdf_table = sky->brdf_table};
        if (source.id)
            filter_environment(sky, gpu);
    }
    r->uniforms.ambient = environment->ambient;
    r->uniforms.environment_intensity = source.id ? environment->light_intensity : 0;
}

void ln_sky_light_free(ln_sky_light *sky_light, rhi_device *device) {
    rhi_texture_destroy(device, sky_light->irradiance);
    rhi_texture_destroy(device, sky_light->radiance);
    rhi_texture_destroy(device, sky_light->brdf_table);
}
