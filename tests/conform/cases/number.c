/* Numbers of 16 and 64 bits. Every result is exact. */
#include "evaluation.h"

static void run_on(evaluation *e, const char *subject, rhi_bind_group_desc *group,
                   const values *expected) {
    evaluation_use(e, subject, NULL, 0);
    evaluation_bind(e, group);
    evaluation_run(e, expected, NULL);
    evaluation_check(e);
}

static void sixteen_bits(kit *t) {
    evaluation *e = evaluation_begin(t, "bits_16");
    if (!e)
        return;
    const uint16_t block[8] = {1, (uint16_t)-7, 0x4400, 0xb800}; /* the halves are 4 and -0.5 */
    uint16_t *shorts = kit_noise(t, 2 * EVALUATED * sizeof *shorts), *halves = shorts + EVALUATED;
    values expected;
    for (uint32_t i = 0; i < EVALUATED; i++) {
        halves[i] = (uint16_t)(0x3000 | (halves[i] & 0x8fff));
        float half = (float)ref_decode_float(halves[i], 16);
        set_values(&expected, i, (uint16_t)((uint32_t)shorts[i] * shorts[15 - i]),
                   (uint32_t)((int16_t)shorts[i] / -7), float_bits(4 * half),
                   float_bits(-half / 2));
    }
    rhi_buffer numbers = kit_device_buffer(t, shorts, 2 * EVALUATED * sizeof *shorts);
    run_on(
        e, "bits_16",
        &(rhi_bind_group_desc){.bindings = {{.buffer = numbers},
                                            {.buffer = kit_device_buffer(t, block, sizeof block)}}},
        &expected);
}

static void long_integers(kit *t) {
    evaluation *e = evaluation_begin(t, "int64");
    if (!e)
        return;
    uint64_t longs[EVALUATED + 1];
    memcpy(longs, kit_noise(t, sizeof longs), sizeof longs);
    values expected;
    for (uint32_t i = 0; i < EVALUATED; i++) {
        uint64_t sign = longs[i] >> 63 ? ~(UINT64_MAX >> 4 * i) : 0;
        uint64_t results[] = {longs[i] * longs[i + 1] + e->salt, longs[i] >> 4 * i | sign};
        memcpy(expected.of[i], results, sizeof results);
    }
    rhi_buffer numbers = kit_device_buffer(t, longs, sizeof longs);
    run_on(e, "int64", &(rhi_bind_group_desc){.bindings = {{.buffer = numbers}}}, &expected);
}

static void doubles(kit *t) {
    evaluation *e = evaluation_begin(t, "float64");
    if (!e)
        return;
    double given[EVALUATED + 1];
    for (uint32_t i = 0; i < COUNT_OF(given); i++)
        given[i] = kit_random(t) + (kit_random(t) % 65536) / 65536.0; /* 48 bits */
    values expected;
    for (uint32_t i = 0; i < EVALUATED; i++) {
        double results[] = {given[i] + given[i + 1], given[i] * i};
        memcpy(expected.of[i], results, sizeof results);
    }
    rhi_buffer numbers = kit_device_buffer(t, given, sizeof given);
    run_on(e, "float64", &(rhi_bind_group_desc){.bindings = {{.buffer = numbers}}}, &expected);
}

static const kit_case cases[] = {
    EVALUATION_CASES("16-bit-types", sixteen_bits, RHI_FEATURE_16_BIT_TYPES),
    EVALUATION_CASES("64-bit-integers", long_integers, RHI_FEATURE_INT64),
    EVALUATION_CASES("64-bit-floats", doubles, RHI_FEATURE_FLOAT64),
};

KIT_STAGE(number, "16-bit and 64-bit types in shaders", cases);
