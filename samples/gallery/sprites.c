/* The sprite batch: an atlas, tints, rotation, flips, sorting by depth, and text. */
#include "kit/lettering.h"
#include "kit/sample.h"

enum {
    CELL = 64, /* the atlas is a row of three: a fish, a bubble and a soft spot */
    FISH_COUNT = 90,
    BUBBLE_COUNT = 70
};

typedef struct state {
    rhi_texture atlas;
    lettering title;
    uint8_t texels[CELL][3][CELL][4];
} state;

static float inside(float distance) {
    return fminf(fmaxf(0.5F - distance * CELL / 3, 0), 1);
}

/* Brightness and opacity at a point from -1 to 1. */
static ln_vec2 shade(int cell, float x, float y) {
    float radius = hypotf(x, y);
    if (cell == 1)
        return (ln_vec2){1, inside(radius - 0.9F) * (0.1F + powf(radius, 6)) +
                                0.7F * inside(hypotf(x + 0.3F, y + 0.35F) - 0.15F)};
    if (cell == 2)
        return (ln_vec2){1, powf(fmaxf(1 - radius, 0), 2)};
    float body = inside(0.5F * (hypotf((x - 0.22F) / 0.7F, y / 0.42F) - 1));
    float tail = inside(fmaxf(fabsf(y) + 0.75F * (x + 0.35F), -0.9F - x));
    float stripes = inside(fabsf(fabsf(x + 0.5F * y * y - 0.1F) - 0.2F) - 0.06F);
    float eye = inside(hypotf(x - 0.62F, y + 0.08F) - 0.07F);
    return (ln_vec2){(0.75F + 0.25F * body) * (1 - 0.35F * stripes) * (1 - eye), fmaxf(body, tail)};
}

static status start(sample_host *host) {
    state *self = host->state;
    for (int i = 0; i < CELL * 3 * CELL; i++) {
        int row = i / (3 * CELL), cell = i / CELL % 3, column = i % CELL;
        ln_vec2 value =
            shade(cell, (2 * (float)column + 1) / CELL - 1, (2 * (float)row + 1) / CELL - 1);
        for (int c = 0; c < 4; c++)
            self->texels[row][cell][column][c] =
                (uint8_t)(255 * fminf(c < 3 ? value.x : value.y, 1));
    }
    rhi_texture_desc atlas = {.width = 3 * CELL, .height = CELL, .data = RHI_BYTES(self->texels)};
    TRY_RHI(rhi_texture_create(host->device, &atlas, &self->atlas));
    /* ln_font_load and ln_sprite_texture_load would take these from files. */
    return lettering_create(&self->title, host->device, 72, host->error);
}

static void add_sea(ln_sprite_batch *batch, const state *self, const sample_frame *frame) {
    float width = frame->width, height = frame->height;
    ln_sprite daylight = {.texture = self->atlas,
                          .source = {2 * CELL, 0, CELL, CELL},
                          .dest = {width / 2, 0, 2 * width, 2.6F * height},
                          .pivot = {0.5F, 0.5F},
                          .tint = {0.1F, 0.5F, 0.55F, 1},
                          .blend = LN_SPRITE_ADD,
                          .depth = 2};
    ln_sprites_add(batch, &daylight, 1);
    for (uint32_t i = 0; i < FISH_COUNT + BUBBLE_COUNT; i++) {
        float nearness = powf(chance(i, 0), 2), size = height * (0.05F + 0.16F * nearness);
        float along = (float)fmod(chance(i, 1) + frame->time * (0.02 + 0.06 * nearness), 1);
        float wiggle = angle_at(frame, 2 + chance(i, 2)) + (float)i;
        ln_vec3 color = rainbow(0.3F * chance(i, 3) - 0.05F);
        ln_sprite sprite = {.texture = self->atlas, .pivot = {0.5F, 0.5F}, .depth = 1 - nearness};
        if (i < FISH_COUNT) {
            sprite.flip_x = i % 3 == 0;
            sprite.source = (ln_rect){0, 0, CELL, CELL};
            sprite.dest = (ln_rect){(1.2F * (sprite.flip_x ? 1 - along : along) - 0.1F) * width,
                                    (chance(i, 4) + 0.01F * sinf(wiggle)) * height, size, size};
            sprite.rotation = (sprite.flip_x ? -0.15F : 0.15F) * cosf(wiggle);
            sprite.tint = (ln_color){0.2F + 0.8F * sqrtf(nearness), 0.3F + 0.6F * color.y,
                                     0.55F - 0.4F * nearness + 0.3F * color.z, 1};
        } else {
            sprite.source = (ln_rect){CELL, 0, CELL, CELL};
            sprite.dest = (ln_rect){(chance(i, 4) + 0.005F * sinf(wiggle)) * width,
                                    (1.1F - 1.2F * along) * height, size, size};
            sprite.scale = (ln_vec2){0.3F, 0.3F};
            sprite.tint = (ln_color){0.7F, 0.9F, 1, 0.6F};
        }
        ln_sprites_add(batch, &sprite, 1);
    }
}

static status draw(sample_host *host, const sample_frame *frame) {
    const state *self = host->state;
    ln_sprites_desc desc = {.target = frame->target,
                            .before = RHI_STATE_COLOR_TARGET,
                            .clear = true,
                            .clear_color = {0.02F, 0.08F, 0.2F, 1},
                            .order = LN_SPRITES_BACK_TO_FRONT};
    if (!ln_sprites_begin(host->sprites, &desc, host->error))
        return STATUS_BAD_INPUT;
    ln_vec2 centre = {frame->width / 2, frame->height / 2};
    ln_text title = {.font = self->title.font,
                     .text = "Sprites \xE2\x99\xA5 Text",
                     .position = centre,
                     .pivot = {0.5F, 1},
                     .scale = frame->height / 440,
                     .rotation = 0.04F * sinf(angle_at(frame, 5)),
                     .depth = -2};
    ln_text small = {.font = frame->font,
                     .text = "AVATAR To You: kerned, centred, and UTF-8\n"
                             "caf\xC3\xA9, se\xC3\xB1or, Gr\xC3\xBC\xC3\x9F, 3 \xC3\x97 30\xC2\xB0",
                     .position = centre,
                     .pivot = {0.5F, -0.2F},
                     .depth = -2};
    ln_sprite plate = {.dest = {centre.x, centre.y, 1.05F * frame->height, 0.36F * frame->height},
                       .pivot = {0.5F, 0.55F},
                       .tint = {0, 0.03F, 0.1F, 0.65F},
                       .depth = -1};
    /* Added in any order: the depths decide. */
    ln_sprites_add_text(host->sprites, &title);
    ln_sprites_add_text(host->sprites, &small);
    ln_sprites_add(host->sprites, &plate, 1);
    add_sea(host->sprites, self, frame);
    return ln_sprites_end(host->sprites, host->error) ? STATUS_OK : STATUS_BAD_INPUT;
}

static void stop(sample_host *host) {
    state *self = host->state;
    rhi_texture_destroy(host->device, self->atlas);
    lettering_destroy(&self->title, host->device);
}

const sample sprites_sample = {"sprites",     "sprites from an atlas, sorted by depth, and text",
                               sizeof(state), start,
                               draw,          stop};
