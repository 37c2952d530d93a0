#include "pitch.h"

#include "kit/props.h"

enum {
    STRIPES = 40,
    BALL_ROWS = 64
};

#define MESH_SPACING 0.2F

static void add_bar(sample_host *host, ln_mesh box, ln_material material, ln_vec3 from, ln_vec3 to,
                    float radius) {
    place(host, box, material,
          (ln_transform){{(from.x + to.x) / 2, (from.y + to.y) / 2, (from.z + to.z) / 2},
                         .scale = {(to.x - from.x) / 2 + radius, (to.y - from.y) / 2 + radius,
                                   (to.z - from.z) / 2 + radius}});
}

static void add_goal(sample_host *host, ln_mesh box, ln_material white) {
    const float front = GOAL_LINE, back = GOAL_BACK, top = GOAL_HEIGHT, side = GOAL_HALF_WIDTH;
    const float post = 0.04F, cord = 0.005F;
    add_bar(host, box, white, (ln_vec3){front, top, -side}, (ln_vec3){front, top, side}, post);
    add_bar(host, box, white, (ln_vec3){front, 0, -side}, (ln_vec3){front, top, -side}, post);
    add_bar(host, box, white, (ln_vec3){front, 0, side}, (ln_vec3){front, top, side}, post);
    add_bar(host, box, white, (ln_vec3){front, -0.035F, -30}, (ln_vec3){front, -0.035F, 30}, post);
    for (int i = 0; i <= (int)lroundf(2 * side / MESH_SPACING); i++) {
        float z = MESH_SPACING * (float)i - side;
        add_bar(host, box, white, (ln_vec3){back, 0, z}, (ln_vec3){back, top, z}, cord);
        add_bar(host, box, white, (ln_vec3){front, top, z}, (ln_vec3){back, top, z}, cord);
    }
    for (int i = 0; i <= (int)lroundf(top / MESH_SPACING); i++) {
        float y = MESH_SPACING * (float)i;
        add_bar(host, box, white, (ln_vec3){back, y, -side}, (ln_vec3){back, y, side}, cord);
        add_bar(host, box, white, (ln_vec3){front, y, -side}, (ln_vec3){back, y, -side}, cord);
        add_bar(host, box, white, (ln_vec3){front, y, side}, (ln_vec3){back, y, side}, cord);
    }
}

void create_pitch(sample_host *host) {
    ln_mesh box = box_mesh(host);
    ln_material grass[] = {paint(host, (ln_vec3){0.06F, 0.22F, 0.04F}, 1),
                           paint(host, (ln_vec3){0.08F, 0.28F, 0.05F}, 1)};
    for (int i = -STRIPES / 4; i <= STRIPES; i++)
        place(host, box, grass[i & 1],
              (ln_transform){{1.5F * (float)i, -0.1F, 0}, .scale = {0.75F, 0.1F, 60}});
    add_goal(host, box, paint(host, (ln_vec3){0.85F, 0.85F, 0.85F}, 0.6F));
    add_sun(host, (ln_vec3){-2, 5, 4}, (ln_vec3){1, 0.93F, 0.8F}, 2.4F);
    add_sky(host, (sky_colors){.zenith = {0.08F, 0.22F, 0.65F},
                               .horizon = {0.45F, 0.58F, 0.72F},
                               .ground = {0.05F, 0.12F, 0.06F}});
}

/* White, with a dark patch at each corner of an icosahedron. */
static uint8_t ball_shade(ln_vec3 way) {
    float x = fabsf(way.x), y = fabsf(way.y), z = fabsf(way.z);
    float nearest = fmaxf(0.5257F * x + 0.8507F * y,
                          fmaxf(0.5257F * y + 0.8507F * z, 0.5257F * z + 0.8507F * x));
    return nearest > 0.945F ? 30 : 245;
}

ln_node create_ball(sample_host *host) {
    uint32_t texels[BALL_ROWS][2 * BALL_ROWS];
    for (int row = 0; row < BALL_ROWS; row++) {
        for (int column = 0; column < 2 * BALL_ROWS; column++) {
            float down = PI * ((float)row + 0.5F) / BALL_ROWS;
            ln_vec3 way = on_circle(sinf(down), PI * (float)column / BALL_ROWS, cosf(down));
            texels[row][column] = 0xFF000000U | 0x010101U * ball_shade(way);
        }
    }
    ln_image patches = CREATE(host, image, .width = 2 * BALL_ROWS, .height = BALL_ROWS,
                              .pixels = texels, .size = sizeof texels);
    ln_material leather =
        CREATE(host, material, .roughness = 0.4F, .textures[LN_TEXTURE_BASE_COLOR].image = patches);
    ln_node ball = CREATE(host, node, .name = "ball");
    CREATE(host, instance, .node = ball, .mesh = sphere_mesh(host, 24), .material = leather);
    return ball;
}
