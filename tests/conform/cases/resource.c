/* Separate textures and samplers, arrays of resources, and texel buffers. */
#include "evaluation.h"

/* Four texels in a row. */
static mirror picture(kit *t) {
    return kit_mirror(t, (rhi_texture_desc){.width = 4, .height = 1});
}

static rhi_sampler nearest(kit *t, rhi_address address, rhi_compare compare) {
    return kit_sampler(t, (rhi_sampler_desc){.min_filter = RHI_FILTER_NEAREST,
                                             .mag_filter = RHI_FILTER_NEAREST,
                                             .mip_filter = RHI_FILTER_NEAREST,
                                             .address_u = address,
                                             .compare = compare});
}

static uint32_t word_at(const void *bytes, size_t offset) {
    uint32_t word;
    memcpy(&word, (const char *)bytes + offset, sizeof word);
    return word;
}

static uint32_t texel_word(const mirror *of, uint32_t mip, uint32_t layer, uint32_t x, uint32_t y,
                           uint32_t z) {
    return word_at(ref_texel_address(&of->texels, mip, layer, x, y, z), 0);
}

/* The texel at the shaders' `along(i)`, which is i - 8 texels from the left edge. */
static uint32_t look(const mirror *at, rhi_address address, uint32_t i) {
    uint32_t x = i % 4;
    if (address == RHI_ADDRESS_MIRROR && i / 4 % 2)
        x = 3 - x;
    if (address == RHI_ADDRESS_CLAMP && i / 4 != 2)
        x = i < 8 ? 0 : 3;
    return texel_word(at, 0, 0, x, 0, 0);
}

typedef struct pairing {
    mirror first, second, third, combined;
    rhi_address far_address;
} pairing;

static void bind_far_sampler(evaluation *e, pairing *bound, rhi_address address) {
    bound->far_address = address;
    evaluation_bind(
        e, &(rhi_bind_group_desc){.group = 1,
                                  .bindings[3].sampler = nearest(e->t, address, RHI_COMPARE_OFF)});
}

static void bind_third(evaluation *e, pairing *bound) {
    bound->third = picture(e->t);
    evaluation_bind(
        e, &(rhi_bind_group_desc){.group = 2, .bindings[0].texture = bound->third.texture});
}

static void bind_the_rest(evaluation *e, pairing *bound) {
    kit *t = e->t;
    bound->first = picture(t);
    bound->second = picture(t);
    bound->combined = picture(t);
    evaluation_bind(e,
                    &(rhi_bind_group_desc){
                        .bindings = {{.sampler = nearest(t, RHI_ADDRESS_REPEAT, RHI_COMPARE_OFF)},
                                     {.texture = bound->first.texture},
                                     {.texture = bound->combined.texture,
                                      .sampler = nearest(t, RHI_ADDRESS_MIRROR, RHI_COMPARE_OFF)},
                                     [5] = {.texture = bound->second.texture}}});
}

static void run_pairs(evaluation *e, const pairing *bound, bool are_the_others) {
    const rhi_address near_address = RHI_ADDRESS_REPEAT, far_address = bound->far_address;
    values expected;
    for (uint32_t i = 0; i < EVALUATED; i++) {
        if (are_the_others)
            set_values(&expected, i, look(&bound->third, near_address, i),
                       look(&bound->second, far_address, i), look(&bound->second, near_address, i),
                       look(&bound->first, near_address, i));
        else
            set_values(&expected, i, look(&bound->first, near_address, i),
                       look(&bound->first, far_address, i), look(&bound->third, far_address, i),
                       look(&bound->combined, RHI_ADDRESS_MIRROR, i));
    }
    evaluation_run(e, &expected, NULL);
}

static void pairs_across_groups(kit *t) {
    evaluation *e = evaluation_begin(t, "pairs");
    if (!e)
        return;
    pairing bound;
    evaluation_use(e, "pairs", NULL, 0);
    bind_far_sampler(e, &bound, RHI_ADDRESS_CLAMP);
    bind_the_rest(e, &bound);
    bind_third(e, &bound);
    run_pairs(e, &bound, false);
    bind_far_sampler(e, &bound, RHI_ADDRESS_MIRROR);
    run_pairs(e, &bound, false);
    bind_third(e, &bound);
    run_pairs(e, &bound, false);
    bind_the_rest(e, &bound);
    run_pairs(e, &bound, false);
    evaluation_check(e);
}

static void pairs_follow_the_pipeline(kit *t) {
    evaluation *e = evaluation_begin(t, "pairs");
    if (!e)
        return;
    pairing bound;
    evaluation_use(e, "pairs", NULL, 0);
    bind_the_rest(e, &bound);
    bind_third(e, &bound);
    bind_far_sampler(e, &bound, RHI_ADDRESS_CLAMP);
    run_pairs(e, &bound, false);
    evaluation_use(e, "other_pairs", NULL, 0);
    run_pairs(e, &bound, true);
    evaluation_use(e, "pairs", NULL, 0);
    run_pairs(e, &bound, false);
    evaluation_check(e);
}

static void one_number(kit *t) {
    evaluation *e = evaluation_begin(t, "one_number");
    if (!e)
        return;
    mirror map = picture(t);
    values expected;
    for (uint32_t i = 0; i < EVALUATED; i++)
        set_values(&expected, i, look(&map, RHI_ADDRESS_MIRROR, i), 0, 0, 0);
    rhi_sampler sampler = nearest(t, RHI_ADDRESS_MIRROR, RHI_COMPARE_OFF);
    evaluation_use(e, "one_number", NULL, 0);
    evaluation_bind(
        e, &(rhi_bind_group_desc){.bindings[1] = {.texture = map.texture, .sampler = sampler}});
    evaluation_run(e, &expected, NULL);
    evaluation_check(e);
}

static void fetches(kit *t) {
    evaluation *e = evaluation_begin(t, "fetches");
    if (!e)
        return;
    mirror colors = kit_mirror(t, (rhi_texture_desc){.width = 16, .height = 16, .mip_count = 4});
    mirror words = kit_mirror(t, (rhi_texture_desc){.type = RHI_TEXTURE_2D_ARRAY,
                                                    .format = RHI_FORMAT_R32_UINT,
                                                    .width = 5,
                                                    .height = 4,
                                                    .layer_count = 4});
    mirror volume = kit_mirror(t, (rhi_texture_desc){.type = RHI_TEXTURE_3D,
                                                     .format = RHI_FORMAT_R32_SINT,
                                                     .width = 4,
                                                     .height = 2,
                                                     .depth = 4});
    values expected;
    for (uint32_t i = 0; i < EVALUATED; i++)
        set_values(&expected, i, texel_word(&colors, 2, 0, i % 4, i / 4, 0),
                   texel_word(&words, 0, 2, i % 4, i / 4, 0),
                   texel_word(&volume, 0, 0, i % 4, 0, i / 4), 5 | 4 << 8 | 3 << 16 | 3 << 24);
    evaluation_use(e, "fetches", NULL, 0);
    evaluation_bind(
        e, &(rhi_bind_group_desc){.bindings = {{.texture = colors.texture, .range.first_mip = 1},
                                               {.texture = words.texture, .range.first_layer = 1},
                                               {.texture = volume.texture}}});
    evaluation_run(e, &expected, NULL);
    evaluation_check(e);
}

static void comparisons(kit *t) {
    if (!kit_needs_format(t, RHI_FORMAT_D16_UNORM, RHI_FORMAT_CAP_SAMPLED | RHI_FORMAT_CAP_TARGET,
                          1))
        return;
    evaluation *e = evaluation_begin(t, "comparisons");
    if (!e)
        return;
    mirror depths =
        kit_mirror(t, (rhi_texture_desc){.format = RHI_FORMAT_D16_UNORM, .width = 4, .height = 1});
    values expected;
    for (uint32_t i = 0; i < EVALUATED; i++) {
        uint32_t depth = ref_get_bits(ref_texel_address(&depths.texels, 0, 0, i % 4, 0, 0), 0, 16);
        set_values(&expected, i, depth > 32767, depth <= 32767, depth, 0);
    }
    evaluation_use(e, "comparisons", NULL, 0);
    evaluation_bind(e, &(rhi_bind_group_desc){.bindings = {{.texture = depths.texture}}});
    evaluation_bind(
        e, &(rhi_bind_group_desc){
               .group = 1,
               .bindings = {{.sampler = nearest(t, RHI_ADDRESS_REPEAT, RHI_COMPARE_LESS)},
                            {.sampler = nearest(t, RHI_ADDRESS_REPEAT, RHI_COMPARE_GREATER)},
                            {.sampler = nearest(t, RHI_ADDRESS_REPEAT, RHI_COMPARE_OFF)}}});
    evaluation_run(e, &expected, NULL);
    evaluation_check(e);
}

#define ELEMENTS(array) \
    { .elements = (array), .element_count = COUNT_OF(array) }

static void arrays(kit *t) {
    evaluation *e = evaluation_begin(t, "arrays");
    if (!e)
        return;
    const uint32_t(*words)[64] = kit_noise(t, 5 * sizeof *words);
    rhi_buffer buffer = kit_device_buffer(t, words, 5 * sizeof *words);
    mirror pictures[3];
    rhi_binding maps[3], blocks[2], lists[3];
    for (uint32_t n = 0; n < 3; n++) {
        pictures[n] = picture(t);
        maps[n] = (rhi_binding){.texture = pictures[n].texture,
                                .sampler = nearest(t, (rhi_address)n, RHI_COMPARE_OFF)};
        lists[n] = (rhi_binding){.buffer = buffer, .offset = n * sizeof *words};
        blocks[n % 2] = (rhi_binding){.buffer = buffer, .offset = (3 + n % 2) * sizeof *words};
    }
    evaluation_use(e, "arrays", NULL, 0);
    evaluation_bind(e, &(rhi_bind_group_desc){
                           .bindings = {ELEMENTS(maps), ELEMENTS(blocks), [3] = ELEMENTS(lists)}});
    for (uint32_t run = 0; run < 3; run++) {
        values expected;
        for (uint32_t i = 0; i < EVALUATED; i++)
            set_values(&expected, i, look(&pictures[run], (rhi_address)run, i),
                       look(&pictures[2], RHI_ADDRESS_CLAMP, i), words[3 + run % 2][0],
                       words[(run + 1) % 3][i]);
        evaluation_run(e, &expected, NULL);
    }
    evaluation_check(e);
}

static void separate_arrays(kit *t) {
    evaluation *e = evaluation_begin(t, "separate_arrays");
    if (!e)
        return;
    mirror pictures[8];
    rhi_binding maps[8], filters[3];
    for (uint32_t n = 0; n < COUNT_OF(maps); n++) {
        pictures[n] = picture(t);
        maps[n] = (rhi_binding){.texture = pictures[n].texture};
    }
    for (uint32_t n = 0; n < COUNT_OF(filters); n++)
        filters[n] = (rhi_binding){.sampler = nearest(t, (rhi_address)n, RHI_COMPARE_OFF)};
    values expected;
    for (uint32_t i = 0; i < EVALUATED; i++)
        set_values(&expected, i, look(&pictures[i % 8], (rhi_address)(i % 3), i),
                   look(&pictures[7], RHI_ADDRESS_REPEAT, i), 0, 0);
    evaluation_use(e, "separate_arrays", NULL, 0);
    evaluation_bind(e, &(rhi_bind_group_desc){.bindings = {ELEMENTS(maps)}});
    evaluation_bind(e, &(rhi_bind_group_desc){.group = 1, .bindings = {ELEMENTS(filters)}});
    evaluation_run(e, &expected, NULL);
    evaluation_check(e);
}

/* Random words in a buffer or a texture that the evaluation may write. */
typedef struct written {
    rhi_binding binding;
    uint32_t words[128];
} written;

static written *written_buffer(evaluation *e) {
    written *made = kit_allocate(e->t, sizeof *made);
    memcpy(made->words, kit_noise(e->t, sizeof made->words), sizeof made->words);
    made->binding.buffer = kit_device_buffer(e->t, made->words, sizeof made->words);
    rhi_cmd_buffer_barrier(e->list, made->binding.buffer, RHI_STATE_COMMON, RHI_STATE_SHADER_WRITE);
    return made;
}

static written *written_texture(evaluation *e) {
    written *made = kit_allocate(e->t, sizeof *made);
    memcpy(made->words, kit_noise(e->t, sizeof made->words), sizeof made->words);
    made->binding.texture =
        kit_texture(e->t, (rhi_texture_desc){.format = RHI_FORMAT_R32_UINT,
                                             .width = COUNT_OF(made->words),
                                             .height = 1,
                                             .usage = RHI_TEXTURE_SAMPLED | RHI_TEXTURE_STORAGE,
                                             .data = RHI_BYTES(made->words)});
    rhi_cmd_texture_barrier(e->list, made->binding.texture, RHI_STATE_SHADER_READ,
                            RHI_STATE_SHADER_WRITE);
    return made;
}

/* Copies them out in the evaluation's own list, so that only a barrier waits for its stores. */
static void check_written(evaluation *e, written *const *all, uint32_t count) {
    kit *t = e->t;
    const size_t size = sizeof all[0]->words;
    rhi_buffer copies = kit_readback_buffer(t, count * size);
    uint8_t *expected = kit_allocate(t, count * size);
    evaluation_end(e);
    for (uint32_t n = 0; n < count; n++) {
        const rhi_binding *from = &all[n]->binding;
        memcpy(expected + n * size, all[n]->words, size);
        rhi_cmd_barriers(e->list,
                         &(rhi_barrier){.buffer = from->buffer,
                                        .texture = from->texture,
                                        .before = RHI_STATE_SHADER_WRITE,
                                        .after = RHI_STATE_COPY_SOURCE},
                         1);
        if (from->buffer.id)
            rhi_cmd_copy_buffer(e->list, copies, n * size, from->buffer, 0, size);
        else
            rhi_cmd_copy_texture_to_buffer(e->list,
                                           &(rhi_buffer_texels){copies, .offset = n * size},
                                           &(rhi_texture_region){.texture = from->texture});
    }
    evaluation_check(e);
    kit_check_buffer(t, copies, expected, count * size);
}

static void stored_arrays(kit *t) {
    evaluation *e = evaluation_begin(t, "stored_arrays");
    if (!e)
        return;
    written *all[5];
    for (uint32_t n = 0; n < COUNT_OF(all); n++)
        all[n] = n < 2 ? written_buffer(e) : written_texture(e);
    const rhi_binding lists[] = {all[0]->binding, all[1]->binding};
    const rhi_binding boards[] = {all[2]->binding, all[3]->binding, all[4]->binding};
    for (uint32_t i = 0; i < EVALUATED; i++) {
        all[i % 2]->words[i] = e->salt + i;
        all[2 + i % 3]->words[i] = e->salt - i;
    }
    evaluation_use(e, "stored_arrays", NULL, 0);
    evaluation_bind(e, &(rhi_bind_group_desc){.bindings = {ELEMENTS(lists), ELEMENTS(boards)}});
    evaluation_run(e, &(values){0}, NULL);
    check_written(e, all, COUNT_OF(all));
}

static void vertex_stores(kit *t) {
    evaluation *e = evaluation_begin(t, "vertex_stores");
    if (!e)
        return;
    written *list = written_buffer(e), *board = written_texture(e);
    for (uint32_t i = 0; i < EVALUATED; i++) {
        list->words[i] = e->salt + i;
        list->words[EVALUATED] |= 1u << i;
        board->words[i] = e->salt - i;
    }
    evaluation_use(e, "vertex_stores", NULL, 0);
    evaluation_bind(e, &(rhi_bind_group_desc){.bindings = {list->binding, board->binding}});
    evaluation_run(e, &(values){0}, NULL);
    check_written(e, (written *[]){list, board}, 2);
}

/* The texels arrive by a copy in the same list, so a barrier has to show them to the shader. */
static void texels(kit *t) {
    enum {
        SIZE = 1024
    };
    evaluation *e = evaluation_begin(t, "texels");
    if (!e)
        return;
    const uint8_t *bytes = kit_noise(t, SIZE);
    rhi_buffer buffer = kit_device_buffer(t, NULL, SIZE),
               source = kit_upload_buffer(t, bytes, SIZE);
    rhi_cmd_buffer_barrier(e->list, buffer, RHI_STATE_COMMON, RHI_STATE_COPY_DEST);
    rhi_cmd_copy_buffer(e->list, buffer, 0, source, 0, SIZE);
    rhi_cmd_buffer_barrier(e->list, buffer, RHI_STATE_COPY_DEST, RHI_STATE_SHADER_READ);
    mirror map = picture(t);
    evaluation_use(e, "texels", NULL, 0);
    for (uint32_t run = 0; run < 2; run++) {
        uint32_t start = run * 512, byte_count = 17 + run * 2;
        values expected;
        for (uint32_t i = 0; i < EVALUATED; i++)
            set_values(&expected, i,
                       word_at(bytes, start + 8 * i) ^ word_at(bytes, start + 8 * i + 4) ^
                           look(&map, RHI_ADDRESS_CLAMP, i),
                       word_at(bytes, 256 + 4 * i), (uint32_t)(int8_t)bytes[768 - start + i],
                       (SIZE - start) / 8 | byte_count << 16);
        evaluation_bind(
            e, &(rhi_bind_group_desc){
                   .bindings = {{.buffer = buffer, .offset = start, .format = RHI_FORMAT_RG32_UINT},
                                {.texture = map.texture, .sampler = kit_point_sampler(t)}}});
        evaluation_bind(e,
                        &(rhi_bind_group_desc){.group = 1,
                                               .bindings = {{.buffer = run ? source : buffer,
                                                             .offset = 256,
                                                             .format = RHI_FORMAT_RGBA8_UNORM},
                                                            [2] = {.buffer = buffer,
                                                                   .offset = 768 - start,
                                                                   .size = byte_count,
                                                                   .format = RHI_FORMAT_R8_SINT}}});
        evaluation_run(e, &expected, NULL);
    }
    evaluation_check(e);
}

static void stored_texels(kit *t) {
    evaluation *e = evaluation_begin(t, "stored_texels");
    if (!e)
        return;
    written *shorts = written_buffer(e), *board = written_texture(e), *counts = written_buffer(e);
    shorts->binding.offset = 256;
    counts->binding.size = 12;
    values expected;
    for (uint32_t i = 0; i < EVALUATED; i++) {
        uint32_t *texel = &shorts->words[64 + 2 * i], low = texel[0], high = texel[1];
        set_values(&expected, i, low & 0xffff, high >> 16, 32, 3);
        texel[0] = high >> 16 | high << 16;
        texel[1] = low >> 16 | low << 16;
        board->words[i] = e->salt - i;
        counts->words[i % 2] += i;
    }
    evaluation_use(e, "stored_texels", NULL, 0);
    evaluation_bind(
        e, &(rhi_bind_group_desc){.bindings = {shorts->binding, board->binding, counts->binding}});
    evaluation_run(e, &expected, NULL);
    check_written(e, (written *[]){shorts, board, counts}, 3);
}

enum {
    SEPARATE = RHI_FEATURE_SEPARATE_SAMPLERS
};

static const kit_case cases[] = {
    EVALUATION_CASES("texture-and-sampler-of-one-number", one_number, 0),
    EVALUATION_CASES("arrays", arrays, 0),
    EVALUATION_CASES_WITHOUT_VERTICES("arrays-of-storage", stored_arrays, 0),
    EVALUATION_CASES("samplers-across-groups", pairs_across_groups, SEPARATE),
    EVALUATION_CASES("pairs-follow-the-pipeline", pairs_follow_the_pipeline, SEPARATE),
    {.name = "samplers-in-indirect-dispatches",
     pairs_across_groups,
     IN_DISPATCHES | INDIRECTLY,
     SEPARATE},
    {.name = "samplers-in-indirect-draws", pairs_across_groups, IN_DRAWS | INDIRECTLY, SEPARATE},
    EVALUATION_CASES("fetches-without-a-sampler", fetches, SEPARATE),
    EVALUATION_CASES("separate-shadow-samplers", comparisons, SEPARATE),
    EVALUATION_CASES("arrays-of-textures-and-samplers", separate_arrays, SEPARATE),
    EVALUATION_CASES("texel-buffers", texels, RHI_FEATURE_TEXEL_BUFFERS),
    EVALUATION_CASES_WITHOUT_VERTICES("writable-texel-buffers", stored_texels,
                                      RHI_FEATURE_TEXEL_BUFFERS),
    {.name = "stores-in-vertices", vertex_stores, IN_DRAWS, RHI_FEATURE_VERTEX_STORES},
    {.name = "stores-in-indirect-vertices",
     vertex_stores,
     IN_DRAWS | INDIRECTLY,
     RHI_FEATURE_VERTEX_STORES},
};

KIT_STAGE(resource, "separate samplers, arrays, texel buffers and vertex stores", cases);
