/* Three views in one draw: a security camera's, which a screen in the scene shows, and one for each
 * of two players. A pick finds what is under the pointer. court.c has the mirrors and decals. */
#include "cctv.h"
#include "court.h"

enum {
    FEED_VIEW, /* first, so that the players see this frame's picture on the screen */
    FIRST_PLAYER_VIEW,
    VIEW_COUNT = FIRST_PLAYER_VIEW + 2
};

typedef struct state {
    court court;
    cctv cctv;
    rhi_texture feed;
    rhi_state feed_state;
    ln_material highlight;
    ln_instance highlighted;
    ln_material its_own_material;
} state;

static status start(sample_host *host) {
    state *self = host->state;
    self->court = build_court(host);
    self->highlight = CREATE(host, material, .base_color = {0.3F, 0.25F, 0.02F, 1},
                             .roughness = 0.3F, .emissive = {0.9F, 0.6F, 0.02F});
    return status_of(cctv_create(&self->cctv, host->device));
}

/* A view's target has no mips, so it is kept near the size that the screen is seen at. */
static status fit_feed(sample_host *host, const sample_frame *frame) {
    state *self = host->state;
    uint32_t rows = (uint32_t)ceilf(frame->height / 36);
    if (self->feed.id && rhi_texture_get_desc(host->device, self->feed)->height == 9 * rows)
        return STATUS_OK;
    rhi_texture_destroy(host->device, self->feed);
    self->feed_state = RHI_STATE_UNDEFINED;
    rhi_texture_desc desc = {.label = "security camera",
                             .format = RHI_FORMAT_RGBA8_SRGB,
                             .width = 16 * rows,
                             .height = 9 * rows,
                             .usage = RHI_TEXTURE_TARGET | RHI_TEXTURE_SAMPLED};
    return status_of(rhi_texture_create(host->device, &desc, &self->feed));
}

/* Moves a player, and returns the view from inside its head. */
static ln_view_desc move_player(sample_host *host, const sample_frame *frame, int player) {
    static const ln_vec3 homes[] = {{-1.5F, 0, 0.9F}, {1.2F, 0, 1.1F}};
    static const ln_vec3 sights[] = {{-0.75F, 1.1F, -1.9F}, {1.4F, 0.9F, -3}};
    const state *self = host->state;
    ln_vec3 feet = on_circle(0.4F, angle_at(frame, player ? -11 : 9), 0), sight = sights[player];
    feet = (ln_vec3){feet.x + homes[player].x, 0, feet.z + homes[player].z};
    ln_transform body = aimed(feet, (ln_vec3){sight.x, 0, sight.z});
    ln_node_set_transform(host->scene, self->court.players[player], &body);

    uint32_t width = (uint32_t)frame->width, half = (width + 1) / 2;
    ln_view_desc view = {
        .camera = ln_view_look_at((ln_vec3){feet.x, EYE_HEIGHT, feet.z}, sight),
        .viewport = {player ? width - half : 0, 0, half, (uint32_t)frame->height},
        .layers = ~HEAD_LAYER(player),
        .reflected_layers = ~0U, /* in a mirror it has its head */
    };
    view.camera.lens.fov = 62 * PI / 180;
    return view;
}

/* Of its node or that node's parent. Null for scenery. */
static const char *name_of(const ln_scene *scene, ln_instance instance) {
    const ln_instance_desc *desc = ln_instance_get(scene, instance);
    const ln_node_desc *node = desc ? ln_node_get(scene, desc->node) : NULL;
    if (node && node->parent.id)
        node = ln_node_get(scene, node->parent);
    return node && node->name && node->name[0] ? node->name : NULL;
}

/* Returns the material that it had. */
static ln_material swap_material(sample_host *host, ln_instance instance, ln_material material) {
    if (!instance.id)
        return material;
    ln_instance_desc desc = *ln_instance_get(host->scene, instance);
    ln_material old = desc.material;
    desc.material = material;
    ln_instance_set(host->scene, instance, &desc, host->error);
    return old;
}

static status draw_overlay(sample_host *host, const sample_frame *frame, const ln_pick *pick) {
    float x = (float)pick->x + 0.5F, y = (float)pick->y + 0.5F;
    float line = ceilf(frame->height / 360), arm = 7 * line;
    const ln_sprite marks[] = {
        {.dest = {roundf(frame->width / 2) - line, 0, 2 * line, frame->height}, .tint.a = 1},
        {.dest = {x, y, arm, line}, .pivot = {0.5F, 0.5F}},
        {.dest = {x, y, line, arm}, .pivot = {0.5F, 0.5F}}};
    ln_sprites_desc desc = {.target = frame->target, .before = RHI_STATE_COLOR_TARGET};
    if (!ln_sprites_begin(host->sprites, &desc, host->error))
        return STATUS_BAD_INPUT;
    ln_sprites_add(host->sprites, marks, COUNT_OF(marks));
    if (!ln_sprites_end(host->sprites, host->error))
        return STATUS_BAD_INPUT;

    char text[64] = "";
    const char *name = name_of(host->scene, pick->hit.instance);
    if (name)
        snprintf(text, sizeof text, "%s, %.1f m", name, pick->hit.distance);
    float aspect = frame->width / frame->height;
    const label labels[] = {{"player 1", {-aspect / 4, -0.46F}},
                            {"player 2", {aspect / 4, -0.46F}},
                            {text, {x / frame->height - aspect / 2, y / frame->height - 0.39F}}};
    return draw_labels(host, frame, labels, COUNT_OF(labels));
}

static status draw(sample_host *host, const sample_frame *frame) {
    state *self = host->state;
    TRY(fit_feed(host, frame));
    ln_transform ring = ln_node_get(host->scene, self->court.ring)->transform;
    ring.rotation = turned((ln_vec3){0.8F, 0, 0.6F}, 1 + angle_at(frame, 12));
    ln_node_set_transform(host->scene, self->court.ring, &ring);

    ln_view_desc views[VIEW_COUNT] = {[FEED_VIEW] = {.camera = self->court.security_camera,
                                                     .target = self->feed,
                                                     .before = self->feed_state},
                                      [FIRST_PLAYER_VIEW] = move_player(host, frame, 0),
                                      [FIRST_PLAYER_VIEW + 1] = move_player(host, frame, 1)};
    ln_hook hook = cctv_hook(&self->cctv, FEED_VIEW);
    ln_vec2 aim =
        frame->has_pointer ? frame->pointer : (ln_vec2){frame->width / 4, frame->height / 2};
    ln_pick pick = {.x = (uint32_t)fminf(aim.x, frame->width - 1),
                    .y = (uint32_t)fminf(aim.y, frame->height - 1)};
    ln_draw_desc draw = {.target = frame->target,
                         .before = RHI_STATE_COLOR_TARGET,
                         .moment.time = frame->time,
                         .settings = frame->settings,
                         .views = views,
                         .view_count = VIEW_COUNT,
                         .hooks = &hook,
                         .hook_count = 1,
                         .textures = &(ln_external_texture){self->court.feed, self->feed},
                         .texture_count = 1,
                         .picks = &pick,
                         .pick_count = 1};
    TRY(submit_draw(host, &draw));
    views[FEED_VIEW].before = self->feed_state = RHI_STATE_SHADER_READ;

    /* The answer comes with the picture. A game would highlight it a frame late; a still can't. */
    ln_instance picked =
        name_of(host->scene, pick.hit.instance) ? pick.hit.instance : (ln_instance){0};
    if (picked.id != self->highlighted.id) {
        swap_material(host, self->highlighted, self->its_own_material);
        self->its_own_material = swap_material(host, picked, self->highlight);
        self->highlighted = picked;
        if (!frame->is_live)
            TRY(submit_draw(host, &draw));
    }
    return draw_overlay(host, frame, &pick);
}

static void stop(sample_host *host) {
    state *self = host->state;
    rhi_texture_destroy(host->device, self->feed);
    cctv_destroy(&self->cctv, host->device);
}

const sample views_sample = {
    "views",       "split screen, mirrors, a camera's feed, decals and picking",
    sizeof(state), start,
    draw,          stop};
