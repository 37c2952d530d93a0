/* GLSL that needs no feature, but that a port's shader compiler or bindings may get wrong. */
#include "evaluation.h"

static void per_vertex(kit *t) {
    evaluation *e = evaluation_begin(t, "per_vertex");
    if (!e)
        return;
    values expected;
    for (uint32_t i = 0; i < EVALUATED; i++)
        set_values(&expected, i, i, e->salt, i ^ e->salt, 7);
    evaluation_use(e, "per_vertex", NULL, 0);
    evaluation_run(e, &expected, NULL);
    evaluation_check(e);
}

static void indexed_writes(kit *t) {
    evaluation *e = evaluation_begin(t, "indexed_writes");
    if (!e)
        return;
    values expected = {0};
    for (uint32_t i = 0; i < EVALUATED; i++) {
        uint32_t *result = expected.of[i];
        uint32_t vector[] = {1, 2, 3, 4}, list[] = {10, 20, 30, 40, 50, 60};
        uint32_t columns[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, cells[2][5] = {{0}};
        static const uint32_t column_weights[] = {1, 10, 100};
        vector[i % 4] = e->salt;
        vector[i / 4] += 100;
        list[i % 6] = i;
        list[(i + e->salt % 6) % 6] *= 3;
        columns[i % 3][i / 3 % 3] = 5;
        cells[i % 2][i / 2 % 2] = 1;
        cells[i / 8][2 + i % 3] = 2;
        for (uint32_t n = 0; n < 4; n++)
            result[0] += (2 * n + 1) * vector[n];
        for (uint32_t n = 0; n < 6; n++)
            result[1] = result[1] * 31 + list[n];
        for (uint32_t n = 0; n < 9; n++)
            result[2] += columns[n / 3][n % 3] * column_weights[n / 3] << n % 3;
        for (uint32_t n = 0; n < 10; n++)
            result[3] = result[3] << 2 | cells[n / 5][n % 5];
    }
    evaluation_use(e, "indexed_writes", NULL, 0);
    evaluation_run(e, &expected, NULL);
    evaluation_check(e);
}

static void loops(kit *t) {
    evaluation *e = evaluation_begin(t, "loops");
    if (!e)
        return;
    const uint32_t *words = kit_noise(t, 256);
    e->salt |= 3;
    values expected;
    for (uint32_t i = 0; i < EVALUATED; i++) {
        uint32_t sum = e->salt, last = i, nested = 0, first = i;
        for (uint32_t n = 0; n < i; n++)
            sum = sum * 3 + words[n];
        while (words[last] & 3 && last < 39)
            last++;
        for (uint32_t n = 0; n <= i % 3; n++) {
            uint32_t turns = (i + n) % 5 ? (i + n) % 5 : 1;
            for (uint32_t turn = 0; turn < turns; turn++)
                nested += (e->salt + n) * (turn + 5) & 4 ? turn : 0;
            nested = nested * 7 + (e->salt + n) * (turns + 4);
        }
        while (first < 48 && words[first] % 5)
            first++;
        set_values(&expected, i, sum, (words[last] & e->salt) + last + 1, nested,
                   first < 48 ? words[first + 1] + first : 99);
    }
    evaluation_use(e, "loops", NULL, 0);
    evaluation_bind(e,
                    &(rhi_bind_group_desc){.bindings[0].buffer = kit_device_buffer(t, words, 256)});
    evaluation_run(e, &expected, NULL);
    evaluation_check(e);
}

static void blocks_by_stage(kit *t) {
    evaluation *e = evaluation_begin(t, "blocks_by_stage");
    if (!e)
        return;
    const uint32_t *words = kit_noise(t, 256);
    rhi_buffer buffer = kit_device_buffer(t, words, 256);
    values in_fragments, in_vertices;
    for (uint32_t i = 0; i < EVALUATED; i++) {
        set_values(&in_vertices, i, words[0], words[3], words[i], e->salt);
        set_values(&in_fragments, i, words[8], words[9], words[4 + 2 * i + 1], e->salt);
    }
    evaluation_use(e, "blocks_by_stage", NULL, 0);
    evaluation_bind(e,
                    &(rhi_bind_group_desc){.bindings = {{.buffer = buffer}, {.buffer = buffer}}});
    evaluation_run(e, &in_fragments, &in_vertices);
    evaluation_check(e);
}

static void lengths(kit *t) {
    enum {
        SIZE = 1300,
        HEAD = 48,
        ITEM = 32
    };
    evaluation *e = evaluation_begin(t, "lengths");
    if (!e)
        return;
    const uint32_t *words = kit_noise(t, SIZE);
    rhi_buffer buffer = kit_device_buffer(t, words, SIZE);
    const rhi_binding ranges[] = {{.buffer = buffer},
                                  {.buffer = buffer, .offset = 512},
                                  {.buffer = buffer, .offset = 256, .size = 140}};
    evaluation_use(e, "lengths", NULL, 0);
    for (uint32_t run = 0; run < COUNT_OF(ranges); run++) {
        uint32_t start = (uint32_t)ranges[run].offset;
        uint32_t size = ranges[run].size ? (uint32_t)ranges[run].size : SIZE - start;
        values expected;
        for (uint32_t i = 0; i < EVALUATED; i++)
            set_values(&expected, i, size / 4, (size - HEAD) / ITEM, 3,
                       words[(start + size) / 4 - 1 - i]);
        evaluation_bind(e, &(rhi_bind_group_desc){.bindings = {ranges[run], ranges[run]}});
        evaluation_run(e, &expected, NULL);
    }
    evaluation_check(e);
}

static rhi_texture storage(evaluation *e, rhi_texture_desc desc) {
    desc.usage = RHI_TEXTURE_STORAGE;
    rhi_texture texture = kit_texture(e->t, desc);
    rhi_cmd_texture_barrier(e->list, texture, RHI_STATE_UNDEFINED, RHI_STATE_SHADER_WRITE);
    return texture;
}

static rhi_buffer writable(evaluation *e, size_t size) {
    rhi_buffer buffer = kit_device_buffer(e->t, NULL, size);
    rhi_cmd_buffer_barrier(e->list, buffer, RHI_STATE_COMMON, RHI_STATE_SHADER_WRITE);
    return buffer;
}

static void image_sizes(kit *t) {
    evaluation *e = evaluation_begin(t, "image_sizes");
    if (!e)
        return;
    const rhi_texture_desc layers = {
        .type = RHI_TEXTURE_2D_ARRAY, .width = 22, .height = 12, .layer_count = 5, .mip_count = 3};
    const rhi_texture_desc volume = {.type = RHI_TEXTURE_3D,
                                     .format = RHI_FORMAT_R32_UINT,
                                     .width = 10,
                                     .height = 6,
                                     .depth = 14,
                                     .mip_count = 2};
    rhi_bind_group_desc group = {
        .bindings = {
            {.texture = storage(e, layers), .range = {.first_mip = 1, .first_layer = 2}},
            {.texture = storage(e, layers), .range = {2, 1, 1, 3}},
            {.texture = storage(e, volume), .range.first_mip = 1},
            {.buffer = writable(e, 1024), .offset = 256, .size = 8 + 9 * 8},
        }};
    values expected;
    for (uint32_t i = 0; i < EVALUATED; i++)
        set_values(&expected, i, 11 | 6 << 8 | 1 << 16, 5 | 3 << 8 | 3 << 16, 5 | 3 << 8 | 7 << 16,
                   9);
    evaluation_use(e, "image_sizes", NULL, 0);
    evaluation_bind(e, &group);
    evaluation_run(e, &expected, NULL);
    evaluation_check(e);
}

static void coherent(kit *t) {
    evaluation *e = evaluation_begin(t, "coherent");
    if (!e)
        return;
    const rhi_texture_desc board = {.format = RHI_FORMAT_R32_UINT, .width = EVALUATED, .height = 1};
    rhi_bind_group_desc group = {.bindings = {{.buffer = writable(e, 4 * EVALUATED)},
                                              {.texture = storage(e, board)},
                                              {.buffer = writable(e, 4 * EVALUATED)}}};
    values expected;
    for (uint32_t i = 0; i < EVALUATED; i++)
        set_values(&expected, i, e->salt + 15 - i, e->salt ^ i ^ 8, e->salt - (i + 1) % EVALUATED,
                   0);
    evaluation_use(e, "coherent", NULL, 0);
    evaluation_bind(e, &group);
    evaluation_run(e, &expected, NULL);
    evaluation_check(e);
}

static const kit_case cases[] = {
    {.name = "gl_PerVertex-declared-again", per_vertex, IN_DRAWS},
    EVALUATION_CASES("indexed-writes", indexed_writes, 0),
    EVALUATION_CASES("loops-that-threads-leave-apart", loops, 0),
    {.name = "blocks-that-two-stages-declare-differently", blocks_by_stage, IN_DRAWS},
    EVALUATION_CASES("length-of-a-bound-range", lengths, 0),
    EVALUATION_CASES_WITHOUT_VERTICES("sizes-of-storage", image_sizes, 0),
    DISPATCH_CASE("coherent-storage", coherent, 0),
};

KIT_STAGE(language, "constructs that every backend's shaders have", cases);
