/* Each draw has a bind group of its own, and fills one pixel with what it reads through that. */
#include "kit/canvas.h"

enum {
    COLUMNS = 200,
    RAMP_MIPS = 7,
    RAMP_EDGE = 1 << (RAMP_MIPS - 1),
    PROMISED_SAMPLERS = 3900, /* Vulkan's least limit is 4,000, and a backend may use a few */
};

typedef struct crowd {
    canvas canvas;
    rhi_texture ramp; /* mip N holds the number N */
    rhi_binding zero_texture, zero_buffer;
    uint32_t drawn;
} crowd;

/* What a draw reads: two samplers of the ramp, and a texture and a buffer whose values it adds. */
typedef struct member {
    rhi_sampler samplers[2];
    rhi_binding texture, buffer;
    double levels[2], sum;
} member;

/* Reads the ramp at this level, whatever the shader asks for. */
static rhi_sampler_desc sampler_at(double level) {
    return (rhi_sampler_desc){.min_filter = RHI_FILTER_NEAREST,
                              .mag_filter = RHI_FILTER_NEAREST,
                              .min_lod = (float)level};
}

static rhi_texture constant_texture(kit *t, float value) {
    return kit_texture(
        t, (rhi_texture_desc){
               .format = RHI_FORMAT_R32_FLOAT, .width = 1, .height = 1, .data = RHI_BYTES(value)});
}

static rhi_texture ramp_texture(kit *t) {
    uint8_t *texels = kit_allocate(t, 2 * RAMP_EDGE * RAMP_EDGE * sizeof(uint16_t)), *end = texels;
    for (uint32_t mip = 0; mip < RAMP_MIPS; mip++) {
        for (uint32_t i = 0; i < (uint32_t)(RAMP_EDGE * RAMP_EDGE) >> 2 * mip; i++) {
            const uint16_t halves[RAMP_MIPS] = {0, 0x3c00, 0x4000, 0x4200, 0x4400, 0x4500, 0x4600};
            memcpy(end, &halves[mip], sizeof *halves);
            end += sizeof *halves;
        }
    }
    return kit_texture(t, (rhi_texture_desc){.format = RHI_FORMAT_R16_FLOAT,
                                             .width = RAMP_EDGE,
                                             .height = RAMP_EDGE,
                                             .mip_count = RAMP_MIPS,
                                             .data = {texels, (size_t)(end - texels)}});
}

static void bind_common(crowd *all) {
    kit *t = all->canvas.t;
    const float value[4] = {40};
    canvas_use(&all->canvas, "crowd", NULL);
    canvas_bind(&all->canvas, "crowd",
                &(rhi_bind_group_desc){
                    .bindings = {{.texture = all->ramp, .sampler = kit_sampler(t, sampler_at(2))},
                                 {.buffer = kit_device_buffer(t, value, sizeof value)}}});
}

static crowd begin_crowd(kit *t, uint32_t count) {
    crowd all = {
        .canvas = canvas_begin(
            t, (canvas_desc){COLUMNS, count / COLUMNS + 1, .format = RHI_FORMAT_RGBA32_FLOAT}),
        .ramp = ramp_texture(t),
        .zero_texture = {.texture = constant_texture(t, 0), .sampler = kit_point_sampler(t)},
        .zero_buffer = {.buffer = kit_device_buffer(t, NULL, 16)},
    };
    bind_common(&all);
    return all;
}

static member plain_member(const crowd *all) {
    rhi_sampler first_mip = all->zero_texture.sampler;
    return (member){{first_mip, first_mip}, all->zero_texture, all->zero_buffer, {0, 0}, 0};
}

static void draw_member(crowd *all, const member *one) {
    canvas_bind(
        &all->canvas, "crowd",
        &(rhi_bind_group_desc){.group = 1,
                               .bindings = {{.texture = all->ramp, .sampler = one->samplers[0]},
                                            {.texture = all->ramp, .sampler = one->samplers[1]},
                                            one->texture,
                                            one->buffer}});
    rhi_rect pixel = {all->drawn % COLUMNS, all->drawn / COLUMNS, 1, 1};
    canvas_paint(&all->canvas, pixel, RGBA(one->levels[0], one->levels[1], one->sum, 42), 0.5);
    all->drawn++;
}

/* Whatever the backend fell back on must not linger in the next pass, nor in the next list. */
static void check_crowd(crowd *all) {
    const tolerance allowed = kit_within(1.0 / 32); /* a mip filter may have only 5 bits */
    member plain = plain_member(all);
    canvas_next_pass(&all->canvas);
    bind_common(all);
    draw_member(all, &plain);
    canvas_finish(&all->canvas);
    all->canvas.list = kit_list(all->canvas.t, RHI_QUEUE_GRAPHICS);
    canvas_resume(&all->canvas, false);
    bind_common(all);
    draw_member(all, &plain);
    canvas_check_within(&all->canvas, allowed);
}

/* The time that Vulkan's validation layer takes grows with the square of the count. */
static void drop_native_validation(kit *t) {
    rhi_device_desc desc = kit_device_desc(t);
    desc.native_validation = false;
    kit_replace_device(t, &desc);
}

static void textures_and_samplers(kit *t) {
    drop_native_validation(t);
    const uint32_t count = 20000;
    crowd all = begin_crowd(t, count);
    for (uint32_t i = 0; i < count; i++) {
        member one = plain_member(&all);
        one.texture.texture = constant_texture(t, (float)(one.sum = i + 1));
        one.samplers[0] = kit_sampler(t, sampler_at(one.levels[0] = i % RAMP_MIPS));
        draw_member(&all, &one);
    }
    check_crowd(&all);
}

static void buffers(kit *t) {
    const uint32_t count = 4000;
    crowd all = begin_crowd(t, count);
    for (uint32_t i = 0; i < count; i++) {
        member one = plain_member(&all);
        const float value[4] = {(float)(one.sum = i + 1)};
        one.buffer.buffer = kit_device_buffer(t, value, sizeof value);
        draw_member(&all, &one);
    }
    check_crowd(&all);
}

static void sampler_pairs(kit *t) {
    rhi_sampler samplers[8 * (RAMP_MIPS - 1)];
    const uint32_t kinds = COUNT_OF(samplers);
    for (uint32_t i = 0; i < kinds; i++)
        samplers[i] = kit_sampler(t, sampler_at(i / 8.0));
    crowd all = begin_crowd(t, kinds * kinds);
    for (uint32_t i = 0; i < kinds * kinds; i++) {
        member one = plain_member(&all);
        const uint32_t picks[] = {i / kinds, i % kinds};
        for (uint32_t n = 0; n < 2; n++) {
            one.samplers[n] = samplers[picks[n]];
            one.levels[n] = picks[n] / 8.0;
        }
        draw_member(&all, &one);
    }
    check_crowd(&all);
}

static void release_sampler(kit *t, void *id) {
    rhi_sampler_destroy(t->device, (rhi_sampler){(uint32_t)(uintptr_t)id});
}

/* A driver may have a limit, but every sampler that it accepts works. */
static void different_samplers(kit *t) {
    drop_native_validation(t);
    const uint32_t count = 6000;
    crowd all = begin_crowd(t, count);
    for (uint32_t i = 0; i < count; i++) {
        member one = plain_member(&all);
        rhi_sampler_desc desc = sampler_at(one.levels[1] = i % RAMP_MIPS);
        /* Only in low bits: Mesa 22 can free a sampler twice if their words' XORs are equal. */
        desc.max_lod = 8 + ldexpf((float)i, -20);
        kit_begin_messages(t);
        rhi_result result = rhi_sampler_create(t->device, &desc, &one.samplers[1]);
        kit_end_messages_if(t, result < 0);
        if (result == RHI_ERROR_OUT_OF_MEMORY && i >= PROMISED_SAMPLERS)
            break;
        OK(result);
        kit_defer(t, release_sampler, (void *)(uintptr_t)one.samplers[1].id);
        draw_member(&all, &one);
    }
    check_crowd(&all);
}

/* Equal samplers share an object, which must last until both are destroyed. */
static void sampler_outlives_its_twin(kit *t) {
    rhi_sampler first;
    const rhi_sampler_desc desc = sampler_at(3);
    OK(rhi_sampler_create(t->device, &desc, &first));
    rhi_sampler second = kit_sampler(t, desc);
    rhi_sampler_destroy(t->device, first);
    OK(rhi_device_wait_idle(t->device));
    crowd all = begin_crowd(t, 1);
    member one = plain_member(&all);
    one.samplers[0] = second;
    one.levels[0] = 3;
    draw_member(&all, &one);
    check_crowd(&all);
}

static const kit_case cases[] = {
    {.name = "textures-samplers-and-groups", textures_and_samplers},
    {.name = "buffers", buffers},
    {.name = "pairs-of-samplers", sampler_pairs},
    {.name = "different-samplers", different_samplers},
    {.name = "sampler-outlives-its-twin", sampler_outlives_its_twin},
};

KIT_STAGE(scale, "thousands of objects in one pass", cases);
