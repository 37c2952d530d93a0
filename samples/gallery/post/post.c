/* A game's own passes: depth of field (dof.c) and temporal anti-aliasing (taa.c), on an armillary
 * sphere of thin wires with a ball that runs round it. */
#include "dof.h"
#include "kit/props.h"
#include "kit/tile.h"
#include "taa.h"

#define FRAME_SECONDS (1.0 / 60)
#define LONGEST_GAP_SECONDS 0.3 /* between frames that share a history */

enum {
    RINGS = 4,
    SPOKES = 18,
    FRAMES_TO_CONVERGE = 16
};

static const ln_vec3 subject = {0, 1.05F, 0};

typedef struct state {
    taa taa;
    dof dof;
    double last_time;
    ln_node rings[RINGS], ball;
} state;

static void add_armillary(sample_host *host, ln_mesh ball, ln_mesh rod) {
    state *self = host->state;
    ln_material brass = CREATE(host, material, .base_color = {0.95F, 0.68F, 0.3F, 1}, .metallic = 1,
                               .roughness = 0.35F);
    ln_material stone = paint(host, (ln_vec3){0.75F, 0.72F, 0.66F}, 0.6F);
    ln_mesh wire = torus_mesh(host, 0.014F, 64);
    place(host, rod, stone, (ln_transform){.position.y = 0.04F, .scale = {0.5F, 0.04F, 0.5F}});
    place(host, rod, brass, (ln_transform){.position.y = 0.16F, .scale = {0.04F, 0.1F, 0.04F}});
    place(host, ball, paint(host, (ln_vec3){0.02F, 0.3F, 0.42F}, 0.2F),
          (ln_transform){subject, .scale = {0.24F, 0.24F, 0.24F}});
    for (int i = 0; i < RINGS; i++)
        self->rings[i] = place(host, wire, brass, (ln_transform){0});
    for (int i = 0; i < SPOKES; i++)
        place(host, rod, brass,
              (ln_transform){subject, turned(Z_AXIS, PI * (float)i / SPOKES),
                             .scale = {0.003F, i % 2 ? 0.4F : 0.8F, 0.003F}});
    self->ball =
        place(host, ball, paint(host, (ln_vec3){0.8F, 0.04F, 0.03F}, 0.25F), (ln_transform){0});
}

/* Strings of lamps far behind the subject, and reeds close to the lens. */
static void add_garden(sample_host *host, ln_mesh ball, ln_mesh rod) {
    static const ln_vec3 glows[] = {{18, 7, 1}, {18, 2.4F, 2}, {1.6F, 8, 14}, {16, 12, 4}};
    ln_material lamps[COUNT_OF(glows)], dark = paint(host, (ln_vec3){0.03F, 0.03F, 0.04F}, 0.7F);
    for (size_t i = 0; i < COUNT_OF(glows); i++)
        lamps[i] = CREATE(host, material, .base_color = {0, 0, 0, 1}, .emissive = glows[i]);
    for (uint32_t row = 0; row < 2; row++) {
        float z = -7 - 6 * (float)row, top = 2.9F - 0.5F * (float)row, size = 0.03F - z / 400;
        for (uint32_t i = 0; i <= 48; i++) {
            float x = ((float)i - 24) * 0.55F + (float)row * 2, along = (float)(i % 8) / 4 - 1;
            ln_vec3 at = {x, top - 0.8F * (1 - along * along), z};
            place(host, ball, lamps[(i + row) % COUNT_OF(glows)],
                  (ln_transform){at, .scale = {size, size, size}});
            if (i % 8 == 0)
                place(host, rod, dark,
                      (ln_transform){{x, top / 2, z - 0.2F}, .scale = {0.05F, top / 2, 0.05F}});
        }
    }
    ln_material green = paint(host, (ln_vec3){0.1F, 0.25F, 0.04F}, 0.6F);
    ln_material bloom = paint(host, (ln_vec3){0.9F, 0.25F, 0.4F}, 0.6F);
    for (uint32_t i = 0; i < 14; i++) {
        float x = (i % 2 ? 1.0F : -1.0F) * (0.62F + 0.45F * chance(i, 0));
        float height = 0.7F + 0.45F * chance(i, 1), z = 2.2F + 0.6F * chance(i, 2);
        place(host, rod, green,
              (ln_transform){{x, height / 2, z}, .scale = {0.008F, height / 2, 0.008F}});
        place(host, ball, bloom, (ln_transform){{x, height, z}, .scale = {0.04F, 0.055F, 0.04F}});
    }
}

static void add_tiled_floor(sample_host *host) {
    static uint8_t texels[TILE_BYTES];
    static const ln_vec3 corners[] = {{-60, 0, -60}, {-60, 0, 60}, {60, 0, -60}, {60, 0, 60}};
    static const ln_vec2 uvs[] = {{0, 0}, {0, 150}, {150, 0}, {150, 150}};
    paint_tile(texels);
    ln_image tile = CREATE(host, image, .width = TILE_SIDE, .height = TILE_SIDE, .pixels = texels,
                           .size = sizeof texels);
    place(host,
          CREATE(host, mesh, .topology = LN_TOPOLOGY_TRIANGLE_STRIP, .vertex_count = 4,
                 .positions = corners, .uvs = {uvs}),
          CREATE(host, material, .base_color = {0.4F, 0.4F, 0.4F, 1}, .roughness = 0.6F,
                 .textures[LN_TEXTURE_BASE_COLOR].image = tile),
          (ln_transform){0});
}

static status start(sample_host *host) {
    state *self = host->state;
    ln_mesh ball = sphere_mesh(host, 32), rod = cylinder_mesh(host, 24);
    add_armillary(host, ball, rod);
    add_garden(host, sphere_mesh(host, 10), cylinder_mesh(host, 6));
    add_tiled_floor(host);
    add_sun(host, (ln_vec3){-4, 4, 3}, (ln_vec3){1, 0.8F, 0.6F}, 2);
    add_sky(host, (sky_colors){.zenith = {0.004F, 0.01F, 0.05F},
                               .horizon = {0.07F, 0.045F, 0.09F},
                               .ground = {0.08F, 0.07F, 0.07F},
                               .lamps = 3});
    ln_environment dusk = *ln_scene_get_environment(host->scene);
    dusk.fog =
        (ln_fog){.color = {0.07F, 0.045F, 0.09F, 1}, .start = 5, .end = 22, .exponent = 0.7F};
    ln_scene_set_environment(host->scene, &dusk, host->error);
    TRY_RHI(taa_create(&self->taa, host->device));
    return status_of(dof_create(&self->dof, host->device));
}

static void animate(sample_host *host, const sample_frame *frame) {
    const state *self = host->state;
    for (int i = 0; i < RINGS; i++) {
        float order = (float)i, size = 0.8F - 0.09F * order;
        ln_quat rotation = i == 0 ? turned(X_AXIS, PI / 2)
                                  : turned((ln_vec3){cosf(2 * order), 0, sinf(2 * order)},
                                           order + angle_at(frame, 26 - 4 * order));
        ln_node_set_transform(host->scene, self->rings[i],
                              &(ln_transform){subject, rotation, .scale = {size, size, size}});
    }
    ln_node_set_transform(host->scene, self->ball,
                          &(ln_transform){on_circle(1.15F, angle_at(frame, 6) - 0.3F, 0.45F),
                                          .scale = {0.12F, 0.12F, 0.12F}});
}

static status draw_one_frame(sample_host *host, const sample_frame *frame) {
    state *self = host->state;
    animate(host, frame);
    ln_vec3 eye = on_circle(4.6F, 0.08F * sinf(angle_at(frame, 20)), 1.25F);
    ln_draw_desc draw = default_draw(frame, eye, (ln_vec3){0, 0.84F, 0});
    draw.moment.time = 0; /* animate() has moved all that moves */
    draw.settings.msaa = 1;
    draw.settings.shadow_distance = 8;

    ln_view_desc view = {.camera = draw.moment.view};
    TRY_RHI(taa_begin_frame(&self->taa, (uint32_t)frame->width, (uint32_t)frame->height, &view));
    self->dof.focus = 4.6F;
    self->dof.aperture = 0.13F;
    self->dof.frame = self->taa.frame;
    const ln_hook hooks[] = {dof_hook(&self->dof), taa_hook(&self->taa)};
    draw.views = &view;
    draw.view_count = 1;
    draw.hooks = hooks;
    draw.hook_count = COUNT_OF(hooks);
    return submit_draw(host, &draw);
}

/* A still has no history, and neither has a jump in time, so the frames before are drawn first. */
static status draw(sample_host *host, const sample_frame *frame) {
    state *self = host->state;
    double gap = frame->time - self->last_time;
    self->last_time = frame->time;
    if (!frame->is_live || self->taa.frame == 0 || gap < 0 || gap > LONGEST_GAP_SECONDS) {
        taa_reset(&self->taa);
        bool calls_hooks = frame->settings.debug_view == LN_DEBUG_NONE;
        for (int before = FRAMES_TO_CONVERGE - 1; before > 0 && calls_hooks; before--) {
            sample_frame earlier = *frame;
            earlier.time -= before * FRAME_SECONDS;
            TRY(draw_one_frame(host, &earlier));
        }
    }
    return draw_one_frame(host, frame);
}

static void stop(sample_host *host) {
    state *self = host->state;
    taa_destroy(&self->taa);
    dof_destroy(&self->dof);
}

const sample post_sample = {
    "post", "TAA and depth of field, as a game's own passes", sizeof(state), start, draw, stop};
