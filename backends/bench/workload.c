/* A channel is the sum, in steps of 1/255, of the draw's colour and bias, its shape's shade and
 * its material's tint. So a draw that gets any of them wrong, or its pipeline, shows. */
#include "bench.h"

static void make_shapes(workload *work) {
    /* In pixels: a right angle in each corner of the pixel, reaching over its centre only. */
    const float leg = 1.4f;
    for (uint32_t shape = 0; shape < SHAPE_COUNT; shape++) {
        float x = shape & 1 ? 1.0f : 0.0f, y = shape & 2 ? 1.0f : 0.0f;
        for (uint32_t corner = 0; corner < 3; corner++) {
            uint32_t index = 3 * shape + corner;
            work->vertices[index][0] = corner == 1 ? x + leg * (1 - 2 * x) : x;
            work->vertices[index][1] = corner == 2 ? y + leg * (1 - 2 * y) : y;
            work->vertices[index][2] = (float)(1 + shape);
            work->indices[index] = (uint16_t)index;
        }
    }
}

workload *workload_create(uint32_t draw_count) {
    workload *work = bench_allocate(sizeof *work);
    work->draw_count = draw_count;
    make_shapes(work);
    for (uint32_t i = 0; i < MATERIAL_COUNT; i++)
        for (uint32_t channel = 0; channel < 4; channel++)
            work->materials[i].tint[channel] = (float)(i * (2 * channel + 1) % MATERIAL_COUNT);

    const float pixel = 2.0f / TARGET_EXTENT;
    for (uint32_t i = 0; i < draw_count; i++) {
        uint32_t column = i % TARGET_EXTENT, row = i / TARGET_EXTENT;
        draw_constants *constants = &work->constants[i];
        *constants = (draw_constants){.to_x = {pixel, 0, 0, (float)column * pixel - 1},
                                      .to_y = {0, -pixel, 0, 1 - (float)row * pixel}};
        for (uint32_t channel = 0; channel < 4; channel++) {
            constants->color[channel] = (float)((i * 7 + channel * 29) % 127);
            constants->bias[channel] = (float)((i * 5 + channel) % 59);
        }
        work->draws[i] = (rhi_batch_draw){.index_count = 3, .first_index = 3 * (i % SHAPE_COUNT)};
    }
    return work;
}

static uint8_t expected_channel(const workload *work, uint32_t draw, uint32_t channel) {
    if (draw >= work->draw_count || !(channels_written(pipeline_of(draw)) >> channel & 1))
        return 0;
    const draw_constants *constants = &work->constants[draw];
    return (uint8_t)(constants->color[channel] + constants->bias[channel] +
                     work->vertices[work->draws[draw].first_index][2] +
                     work->materials[material_of(draw)].tint[channel]);
}

int32_t workload_find_error(const workload *work, const uint8_t *pixels, uint8_t *expected) {
    for (uint32_t i = 0; i < TARGET_BYTES; i++) {
        *expected = expected_channel(work, i / 4, i % 4);
        if (pixels[i] != *expected)
            return (int32_t)i;
    }
    return -1;
}
