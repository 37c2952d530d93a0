// The CPU's time for 100,000 sprites of one texture, from begin to submission, on $LANTERN_BACKEND.
#include <lantern/sprites.h>

#include <stdlib.h>

#include "program.h"

enum {
    SPRITE_COUNT = 100000,
    FRAME_COUNT = 101
};

typedef struct way {
    const char *name;
    ln_sprite_order order;
    uint32_t sprites_a_call;
} way;

static int compare_times(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static status measure(rhi_device *device, ln_sprite_batch *batch, ln_sprites_desc *desc,
                      const ln_sprite *sprites, const way *chosen) {
    double ms[FRAME_COUNT];
    ln_error error;
    desc->order = chosen->order;
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        double start = seconds_now();
        if (!ln_sprites_begin(batch, desc, &error))
            return fail(STATUS_FAILED, "%s", error.message);
        for (uint32_t i = 0; i < SPRITE_COUNT; i += chosen->sprites_a_call)
            ln_sprites_add(batch, sprites + i, chosen->sprites_a_call);
        if (!ln_sprites_end(batch, &error))
            return fail(STATUS_FAILED, "%s", error.message);
        ms[frame] = (seconds_now() - start) * 1000;
        desc->before = RHI_STATE_COLOR_TARGET;
        TRY(status_of(rhi_device_wait_idle(device)));
    }
    qsort(ms, FRAME_COUNT, sizeof *ms, compare_times);
    printf("%-26s %9.2f %9.2f %6u\n", chosen->name, ms[FRAME_COUNT / 2], ms[0],
           ln_sprites_stats(batch).draw_calls);
    return STATUS_OK;
}

static status run(rhi_device *device, ln_sprite_batch *batch, ln_sprite *sprites) {
    static const way ways[] = {{"immediate, one call", LN_SPRITES_IMMEDIATE, SPRITE_COUNT},
                               {"deferred, one call", LN_SPRITES_DEFERRED, SPRITE_COUNT},
                               {"deferred, a call each", LN_SPRITES_DEFERRED, 1},
                               {"by texture", LN_SPRITES_BY_TEXTURE, SPRITE_COUNT},
                               {"back to front", LN_SPRITES_BACK_TO_FRONT, SPRITE_COUNT},
                               {"back to front, a call each", LN_SPRITES_BACK_TO_FRONT, 1},
                               {"front to back", LN_SPRITES_FRONT_TO_BACK, SPRITE_COUNT}};
    static const uint8_t texels[8][8][4] = {{{255, 255, 255, 255}}};
    ln_sprites_desc desc = {.clear = true};
    rhi_texture texture;
    rhi_texture_desc target = {.width = 1280, .height = 720, .usage = RHI_TEXTURE_TARGET};
    rhi_texture_desc image = {.width = 8, .height = 8, .data = RHI_BYTES(texels)};
    TRY(status_of(rhi_texture_create(device, &target, &desc.target)));
    TRY(status_of(rhi_texture_create(device, &image, &texture)));
    for (uint32_t i = 0; i < SPRITE_COUNT; i++) {
        float scatter = (float)(i * 2654435761U >> 8) / (1 << 24);
        sprites[i] = (ln_sprite){.texture = texture,
                                 .source = {0, 0, 4, 4},
                                 .dest = {.x = scatter * 1280, .y = (float)(i % 720)},
                                 .pivot = {0.5F, 0.5F},
                                 .scale = {0.5F, 0.5F},
                                 .rotation = 6 * scatter,
                                 .tint = {scatter, 0.5F, 1, 1},
                                 .depth = scatter};
    }
    const rhi_device_info *info = rhi_device_get_info(device);
    printf("%d sprites on %s, %s\n%-26s %9s %9s %6s\n", SPRITE_COUNT, info->backend,
           info->adapter.name, "order", "median ms", "least ms", "draws");
    for (size_t i = 0; i < COUNT_OF(ways); i++)
        TRY(measure(device, batch, &desc, sprites, &ways[i]));
    return STATUS_OK;
}

int main(void) {
    rhi_device *device;
    if (rhi_device_create(&(rhi_device_desc){0}, &device) != RHI_OK)
        return STATUS_UNAVAILABLE;
    ln_sprite *sprites = malloc(SPRITE_COUNT * sizeof *sprites);
    ln_sprite_batch *batch =
        ln_sprite_batch_create(&(ln_sprite_batch_desc){.device = device}, NULL);
    status result = sprites && batch ? run(device, batch, sprites)
                                     : fail(STATUS_FAILED, "cannot make the sprites");
    ln_sprite_batch_destroy(batch);
    rhi_device_destroy(device);
    free(sprites);
    return (int)result;
}
