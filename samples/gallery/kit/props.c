#include "props.h"

#include <stdlib.h>

enum {
    MOST_SIDES = 64,
    SKY_WIDTH = 128,
    SKY_HEIGHT = 64
};

ln_quat turned(ln_vec3 axis, float angle) {
    float sine = sinf(angle / 2);
    return (ln_quat){axis.x * sine, axis.y * sine, axis.z * sine, cosf(angle / 2)};
}

ln_transform aimed(ln_vec3 from, ln_vec3 to) {
    return (ln_transform){.position = from, .rotation = ln_view_look_at(from, to).rotation};
}

ln_vec3 on_circle(float radius, float angle, float height) {
    return (ln_vec3){radius * sinf(angle), height, radius * cosf(angle)};
}

ln_mesh hexahedron_mesh(sample_host *host, const ln_vec3 corners[8]) {
    static const uint32_t indices[] = {0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4,
                                       2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5};
    return CREATE(host, mesh, .vertex_count = 8, .positions = corners, .indices = indices,
                  .index_count = COUNT_OF(indices));
}

ln_mesh box_mesh(sample_host *host) {
    ln_vec3 corners[8];
    for (int i = 0; i < 8; i++)
        corners[i] = (ln_vec3){i & 1 ? 1.0F : -1.0F, i & 2 ? 1.0F : -1.0F, i & 4 ? 1.0F : -1.0F};
    return hexahedron_mesh(host, corners);
}

/* A point of an outline, whose normal is `rise` radians above the level. */
typedef struct outline_point {
    float radius, height, rise;
} outline_point;

typedef struct lathe_arrays {
    ln_vec3 positions[(MOST_SIDES + 1) * (MOST_SIDES + 1)];
    ln_vec3 normals[(MOST_SIDES + 1) * (MOST_SIDES + 1)];
    ln_vec2 uvs[(MOST_SIDES + 1) * (MOST_SIDES + 1)];
    uint32_t indices[6 * MOST_SIDES * MOST_SIDES];
} lathe_arrays;

/* Sweeps an outline, given from the top down, about the Y axis. */
static ln_mesh lathe(sample_host *host, const outline_point *outline, uint32_t count,
                     uint32_t sides) {
    lathe_arrays *made = malloc(sizeof *made);
    if (!made) {
        *host->error = (ln_error){LN_ERROR_OUT_OF_MEMORY, "out of memory"};
        return (ln_mesh){0};
    }
    uint32_t vertex = 0, index = 0;
    for (uint32_t row = 0; row < count; row++) {
        for (uint32_t side = 0; side <= sides; side++, vertex++) {
            outline_point point = outline[row];
            float angle = 2 * PI * (float)(side % sides) / (float)sides;
            made->positions[vertex] = on_circle(point.radius, angle, point.height);
            made->normals[vertex] = on_circle(cosf(point.rise), angle, sinf(point.rise));
            made->uvs[vertex] =
                (ln_vec2){(float)side / (float)sides, (float)row / (float)(count - 1)};
            const uint32_t quad[] = {0, sides + 1, 1, 1, sides + 1, sides + 2};
            for (size_t i = 0; i < 6 && side < sides && row + 1 < count; i++)
                made->indices[index++] = vertex + quad[i];
        }
    }
    ln_mesh mesh = CREATE(host, mesh, .vertex_count = vertex, .positions = made->positions,
                          .normals = made->normals, .uvs = {made->uvs}, .indices = made->indices,
                          .index_count = index);
    free(made);
    return mesh;
}

static uint32_t allowed(uint32_t sides) {
    return sides < 6 ? 6 : sides > MOST_SIDES ? MOST_SIDES : sides;
}

ln_mesh cylinder_mesh(sample_host *host, uint32_t sides) {
    static const outline_point outline[] = {{0, 1, PI / 2}, {1, 1, PI / 2},   {1, 1, 0},
                                            {1, -1, 0},     {1, -1, -PI / 2}, {0, -1, -PI / 2}};
    return lathe(host, outline, COUNT_OF(outline), allowed(sides));
}

/* An arc that starts at its top and turns outwards through `sweep`. */
static ln_mesh lathe_arc(sample_host *host, float centre, float radius, float sweep,
                         uint32_t sides) {
    outline_point outline[MOST_SIDES + 1];
    uint32_t steps = sides / 2;
    for (uint32_t i = 0; i <= steps; i++) {
        float rise = PI / 2 - sweep * (float)i / (float)steps;
        outline[i] = (outline_point){centre + radius * cosf(rise), radius * sinf(rise), rise};
    }
    return lathe(host, outline, steps + 1, sides);
}

ln_mesh sphere_mesh(sample_host *host, uint32_t sides) {
    return lathe_arc(host, 0, 1, PI, allowed(sides));
}

ln_mesh torus_mesh(sample_host *host, float thickness, uint32_t sides) {
    return lathe_arc(host, 1, thickness, 2 * PI, allowed(sides));
}

ln_material paint(sample_host *host, ln_vec3 color, float roughness) {
    return CREATE(host, material, .base_color = {color.x, color.y, color.z, 1},
                  .roughness = roughness);
}

ln_node place(sample_host *host, ln_mesh mesh, ln_material material, ln_transform transform) {
    ln_node node = CREATE(host, node, .transform = transform);
    CREATE(host, instance, .node = node, .mesh = mesh, .material = material);
    return node;
}

void add_floor(sample_host *host, float radius, ln_material material) {
    place(host, cylinder_mesh(host, MOST_SIDES), material,
          (ln_transform){.position.y = -0.1F, .scale = {radius, 0.1F, radius}});
}

void add_sun(sample_host *host, ln_vec3 from, ln_vec3 color, float intensity) {
    CREATE(host, light, .node = CREATE(host, node, .transform = aimed(from, (ln_vec3){0})),
           .kind = LN_LIGHT_DIRECTIONAL, .color = color, .intensity = intensity,
           .cast_shadows = true);
}

static ln_color sky_at(const sky_colors *colors, ln_vec3 way) {
    static const ln_vec3 lamps[] = {{0.5F, 0.62F, 0.6F}, {-0.84F, 0.3F, 0.45F}, {0, 0.95F, -0.31F}};
    float glare = 0;
    for (size_t i = 0; i < COUNT_OF(lamps); i++) {
        float nearness = way.x * lamps[i].x + way.y * lamps[i].y + way.z * lamps[i].z;
        glare += colors->lamps / (float)(i + 1) * fminf(fmaxf((nearness - 0.95F) * 60, 0), 1);
    }
    ln_vec3 pole = way.y > 0 ? colors->zenith : colors->ground, rim = colors->horizon;
    float haze = expf(way.y > 0 ? -4 * way.y : 7 * way.y);
    return (ln_color){pole.x + (rim.x - pole.x) * haze + glare,
                      pole.y + (rim.y - pole.y) * haze + glare,
                      pole.z + (rim.z - pole.z) * haze + glare, 1};
}

void add_sky(sample_host *host, sky_colors colors) {
    ln_color texels[SKY_HEIGHT * SKY_WIDTH];
    for (int row = 0; row < SKY_HEIGHT; row++) {
        float down = PI * ((float)row + 0.5F) / SKY_HEIGHT;
        for (int column = 0; column < SKY_WIDTH; column++) {
            float around = PI * (1.5F - 2 * ((float)column + 0.5F) / SKY_WIDTH);
            texels[row * SKY_WIDTH + column] =
                sky_at(&colors, on_circle(sinf(down), around, cosf(down)));
        }
    }
    ln_image sky =
        CREATE(host, image, .name = "sky", .format = LN_IMAGE_RGBA32F, .width = SKY_WIDTH,
               .height = SKY_HEIGHT, .pixels = texels, .size = sizeof texels);
    ln_scene_set_environment(host->scene, &(ln_environment){.light = sky, .sky = sky}, NULL);
}

ln_draw_desc default_draw(const sample_frame *frame, ln_vec3 eye, ln_vec3 target) {
    ln_draw_desc draw = {.target = frame->target,
                         .before = RHI_STATE_COLOR_TARGET,
                         .moment = {.time = frame->time, .view = ln_view_look_at(eye, target)},
                         .settings = frame->settings};
    draw.moment.view.lens.fov = 32 * PI / 180;
    return draw;
}

status submit_draw(sample_host *host, const ln_draw_desc *draw) {
    return ln_renderer_draw(host->renderer, draw, host->error) ? STATUS_OK : STATUS_BAD_INPUT;
}

status draw_scene(sample_host *host, const sample_frame *frame, ln_vec3 eye, ln_vec3 target) {
    ln_draw_desc draw = default_draw(frame, eye, target);
    return submit_draw(host, &draw);
}

status draw_labels(sample_host *host, const sample_frame *frame, const label *labels,
                   size_t count) {
    ln_sprites_desc desc = {.target = frame->target, .before = RHI_STATE_COLOR_TARGET};
    if (!ln_sprites_begin(host->sprites, &desc, host->error))
        return STATUS_BAD_INPUT;
    for (size_t i = 0; i < count; i++) {
        ln_text text = {.font = frame->font,
                        .text = labels[i].text,
                        .position = {frame->width / 2 + labels[i].place.x * frame->height + 1,
                                     frame->height / 2 + labels[i].place.y * frame->height + 1},
                        .pivot = {0.5F, 0.5F},
                        .tint = {0, 0, 0, 0.6F}};
        ln_sprites_add_text(host->sprites, &text);
        text.position = (ln_vec2){text.position.x - 1, text.position.y - 1};
        text.tint = (ln_color){1, 1, 1, 1};
        ln_sprites_add_text(host->sprites, &text);
    }
    return ln_sprites_end(host->sprites, host->error) ? STATUS_OK : STATUS_BAD_INPUT;
}
