#include "court.h"

enum {
    SPLASH_SIDE = 128
};

typedef struct shapes {
    ln_mesh box, ball, rod, sheet;
} shapes;

/* In XY, facing +Z and reaching 1 along each axis. */
static ln_mesh sheet_mesh(sample_host *host) {
    static const ln_vec3 corners[] = {{-1, 1, 0}, {-1, -1, 0}, {1, 1, 0}, {1, -1, 0}};
    static const ln_vec2 uvs[] = {{0, 0}, {0, 1}, {1, 0}, {1, 1}};
    return CREATE(host, mesh, .topology = LN_TOPOLOGY_TRIANGLE_STRIP, .vertex_count = 4,
                  .positions = corners, .uvs = {uvs});
}

static ln_node add(sample_host *host, ln_node_desc where, ln_instance_desc what) {
    what.node = ln_node_create(host->scene, &where, host->error);
    ln_instance_create(host->scene, &what, host->error);
    return what.node;
}

static ln_node add_prop(sample_host *host, const char *name, ln_mesh mesh, ln_material material,
                        ln_vec3 at, ln_vec3 size) {
    return add(host, (ln_node_desc){name, .transform = {at, .scale = size}},
               (ln_instance_desc){.mesh = mesh, .material = material});
}

static ln_node add_player(sample_host *host, const shapes *with, int player) {
    static const ln_vec3 colors[] = {{0.85F, 0.22F, 0.03F}, {0.04F, 0.25F, 0.8F}};
    static const struct {
        ln_vec3 at, size;
        bool is_head, is_dark;
    } parts[] = {{{0, EYE_HEIGHT, 0}, {0.17F, 0.18F, 0.17F}, true, false},
                 {{0, EYE_HEIGHT + 0.01F, -0.09F}, {0.14F, 0.07F, 0.1F}, true, true},
                 {{0, 1.07F, 0.03F}, {0.23F, 0.36F, 0.16F}, false, false},
                 {{-0.28F, 1.03F, 0.03F}, {0.065F, 0.3F, 0.065F}, false, false},
                 {{0.28F, 1.03F, 0.03F}, {0.065F, 0.3F, 0.065F}, false, false},
                 {{-0.11F, 0.42F, 0.03F}, {0.09F, 0.44F, 0.09F}, false, true},
                 {{0.11F, 0.42F, 0.03F}, {0.09F, 0.44F, 0.09F}, false, true}};
    ln_material suit = paint(host, colors[player], 0.4F);
    ln_material dark = paint(host, (ln_vec3){0.03F, 0.03F, 0.04F}, 0.3F);
    ln_node root = CREATE(host, node, .name = player ? "player 2" : "player 1");
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        add(host,
            (ln_node_desc){.parent = root, .transform = {parts[i].at, .scale = parts[i].size}},
            (ln_instance_desc){.mesh = with->ball,
                               .material = parts[i].is_dark ? dark : suit,
                               .layers = parts[i].is_head ? HEAD_LAYER(player) : 0});
    return root;
}

/* The floor is a slab and the mirror a sheet. Each reflects because its material has `mirror`. */
static void add_walls_and_mirrors(sample_host *host, const shapes *with) {
    ln_material plaster = paint(host, (ln_vec3){0.4F, 0.33F, 0.25F}, 0.9F);
    ln_material wood = paint(host, (ln_vec3){0.16F, 0.07F, 0.03F}, 0.5F);
    ln_material polished = CREATE(host, material, .base_color = {0.15F, 0.15F, 0.15F, 1},
                                  .roughness = 0.08F, .ior = 2, .mirror = 1);
    ln_material silver = CREATE(host, material, .base_color = {0.85F, 0.9F, 0.92F, 1},
                                .metallic = 1, .roughness = 0.02F, .mirror = 1);
    add_prop(host, NULL, with->box, polished, (ln_vec3){0, -0.1F, 1}, (ln_vec3){5, 0.1F, 4.2F});
    add_prop(host, NULL, with->box, plaster, (ln_vec3){0, 1.6F, -3.1F}, (ln_vec3){5, 1.6F, 0.1F});
    add_prop(host, NULL, with->box, plaster, (ln_vec3){0, 0.45F, 5.1F}, (ln_vec3){5, 0.45F, 0.1F});
    for (int side = -1; side <= 1; side += 2)
        add_prop(host, NULL, with->box, plaster, (ln_vec3){5.1F * (float)side, 0.45F, 1},
                 (ln_vec3){0.1F, 0.45F, 4.2F});
    for (int i = 0; i < 4; i++)
        add_prop(host, NULL, with->rod, plaster, (ln_vec3){-4.8F + 3.2F * (float)i, 1.3F, 5.1F},
                 (ln_vec3){0.18F, 1.3F, 0.18F});
    add_prop(host, NULL, with->box, wood, (ln_vec3){-1.7F, 1.45F, -3},
             (ln_vec3){1.5F, 1.2F, 0.04F});
    add_prop(host, NULL, with->sheet, silver, (ln_vec3){-1.7F, 1.45F, -2.95F},
             (ln_vec3){1.4F, 1.1F, 1});
}

/* The image is only a name for the texture that each draw puts in its place. */
static ln_image add_screen(sample_host *host, const shapes *with) {
    static const uint8_t black[] = {0, 0, 0, 255};
    ln_image feed = CREATE(host, image, .width = 1, .height = 1, .pixels = black, .size = 4);
    ln_material screen =
        CREATE(host, material, .base_color = {0, 0, 0, 1}, .specular = 0.1F,
               .textures[LN_TEXTURE_EMISSIVE] = {feed, .sampler = {LN_WRAP_CLAMP, LN_WRAP_CLAMP}});
    add_prop(host, NULL, with->box, paint(host, (ln_vec3){0.02F, 0.02F, 0.02F}, 0.4F),
             (ln_vec3){1.7F, 1.85F, -3}, (ln_vec3){1.26F, 0.735F, 0.06F});
    add_prop(host, NULL, with->sheet, screen, (ln_vec3){1.7F, 1.85F, -2.93F},
             (ln_vec3){1.2F, 0.675F, 1});
    return feed;
}

static ln_view add_security_camera(sample_host *host, const shapes *with) {
    ln_view view = ln_view_look_at((ln_vec3){0.1F, 2.85F, -2.6F}, (ln_vec3){0.1F, 0.7F, 0.6F});
    view.lens.fov = 50 * PI / 180;
    ln_node lens =
        CREATE(host, node, .name = "camera", .transform = {view.position, view.rotation});
    add(host,
        (ln_node_desc){.parent = lens, .transform = {{0, 0, 0.22F}, .scale = {0.09F, 0.08F, 0.2F}}},
        (ln_instance_desc){.mesh = with->box,
                           .material = paint(host, (ln_vec3){0.05F, 0.05F, 0.06F}, 0.4F)});
    return view;
}

/* White, with an alpha in the shape of a blot and its drops. */
static ln_image splash_image(sample_host *host) {
    static uint8_t texels[SPLASH_SIDE * SPLASH_SIDE][4];
    ln_vec3 drops[20] = {{0, 0, 0.3F}}; /* x, y and radius */
    for (uint32_t i = 1; i < COUNT_OF(drops); i++) {
        float out = 0.35F + 0.5F * chance(i, 0), angle = 2.4F * (float)i;
        drops[i] = (ln_vec3){out * cosf(angle), out * sinf(angle), 0.13F * (1.05F - out)};
    }
    for (int row = 0; row < SPLASH_SIDE; row++) {
        for (int column = 0; column < SPLASH_SIDE; column++) {
            float x = 2 * (float)column / SPLASH_SIDE - 1, y = 2 * (float)row / SPLASH_SIDE - 1;
            float field = 0;
            for (size_t i = 0; i < COUNT_OF(drops); i++)
                field += powf(drops[i].z / (hypotf(x - drops[i].x, y - drops[i].y) + 1e-3F), 2);
            uint8_t *texel = texels[row * SPLASH_SIDE + column];
            texel[0] = texel[1] = texel[2] = 255;
            texel[3] = (uint8_t)(255 * fminf(fmaxf((field - 0.85F) * 6, 0), 1));
        }
    }
    return CREATE(host, image, .width = SPLASH_SIDE, .height = SPLASH_SIDE, .pixels = texels,
                  .size = sizeof texels);
}

/* Thrown at a slant, so that each lands on several surfaces. */
static void add_decals(sample_host *host) {
    static const struct {
        ln_vec3 from, at;
        ln_color color;
    } throws[] = {{{2.2F, 2.5F, 0}, {2.2F, 0.45F, -2.6F}, {0.75F, 0.02F, 0.2F, 1}},
                  {{0.5F, 2, 0}, {0.55F, 0.3F, -2.9F}, {0.02F, 0.45F, 0.4F, 1}},
                  {{-0.5F, 3, 0}, {-0.5F, 0, -1.1F}, {0.8F, 0.55F, 0.02F, 1}}};
    ln_material splash = CREATE(host, material, .blend = LN_BLEND_ALPHA,
                                .textures[LN_TEXTURE_BASE_COLOR].image = splash_image(host));
    for (size_t i = 0; i < COUNT_OF(throws); i++) {
        ln_transform transform = aimed(throws[i].from, throws[i].at);
        transform.position = throws[i].at;
        CREATE(host, decal, .node = CREATE(host, node, .transform = transform), .material = splash,
               .size = {1.5F, 1.5F, 1.4F}, .color = throws[i].color);
    }
}

court build_court(sample_host *host) {
    shapes with = {box_mesh(host), sphere_mesh(host, 20), cylinder_mesh(host, 20),
                   sheet_mesh(host)};
    court made = {.feed = add_screen(host, &with)};
    made.security_camera = add_security_camera(host, &with);
    for (int player = 0; player < 2; player++)
        made.players[player] = add_player(host, &with, player);
    add_walls_and_mirrors(host, &with);
    add_decals(host);

    ln_material pine = paint(host, (ln_vec3){0.5F, 0.33F, 0.16F}, 0.8F);
    ln_material marble = paint(host, (ln_vec3){0.7F, 0.7F, 0.72F}, 0.4F);
    add_prop(host, "crate", with.box, pine, (ln_vec3){2.6F, 0.35F, -2.6F},
             (ln_vec3){0.35F, 0.35F, 0.35F});
    add_prop(host, "plinth", with.rod, marble, (ln_vec3){-0.75F, 0.4F, -1.9F},
             (ln_vec3){0.2F, 0.4F, 0.2F});
    add_prop(host, "orb", with.ball, paint(host, (ln_vec3){0.05F, 0.3F, 0.1F}, 0.2F),
             (ln_vec3){-0.75F, 1.1F, -1.9F}, (ln_vec3){0.17F, 0.17F, 0.17F});
    made.ring = add_prop(host, "ring", torus_mesh(host, 0.07F, 32),
                         CREATE(host, material, .base_color = {1, 0.72F, 0.3F, 1}, .metallic = 1,
                                .roughness = 0.35F),
                         (ln_vec3){-0.75F, 1.1F, -1.9F}, (ln_vec3){0.28F, 0.28F, 0.28F});

    add_sun(host, (ln_vec3){0.5F, 4, 7}, (ln_vec3){1, 0.92F, 0.8F}, 2.4F);
    /* A fill light, so that the players' faces show in the mirror. */
    CREATE(host, light, .kind = LN_LIGHT_DIRECTIONAL, .intensity = 1, .specular = LN_ZERO,
           .node = CREATE(host, node, .transform = aimed((ln_vec3){2, 1, -5}, (ln_vec3){0})));
    add_sky(host, (sky_colors){.zenith = {0.08F, 0.18F, 0.45F},
                               .horizon = {0.45F, 0.5F, 0.58F},
                               .ground = {0.15F, 0.17F, 0.12F}});
    return made;
}
