#include "studio.h"

#include <math.h>

#define PI 3.14159265358979F

enum {
    ROOM_WIDTH = 64,
    ROOM_HEIGHT = 32
};

static const ln_vec3 toward_sun = {0.45F, 0.75F, 0.48F};

static float soft_box(ln_vec3 direction, ln_vec3 centre, float radius) {
    float cosine = direction.x * centre.x + direction.y * centre.y + direction.z * centre.z;
    float inside = fminf(fmaxf((radius - acosf(fminf(cosine, 1))) / 0.2F, 0), 1);
    return inside * inside * (3 - 2 * inside);
}

/* A cool ceiling over a warm floor, with two soft boxes for metals to reflect. */
static ln_color room_radiance(ln_vec3 direction) {
    float height = 0.5F + 0.5F * direction.y;
    float boxes = 1.6F * soft_box(direction, toward_sun, 0.5F) +
                  0.8F * soft_box(direction, (ln_vec3){-0.9F, 0.3F, 0.32F}, 0.45F);
    return (ln_color){0.12F + 0.30F * height + boxes, 0.11F + 0.34F * height + boxes,
                      0.10F + 0.40F * height + boxes, 1};
}

static ln_image create_room(ln_scene *scene, ln_error *error) {
    ln_color texels[ROOM_HEIGHT][ROOM_WIDTH];
    for (int row = 0; row < ROOM_HEIGHT; row++) {
        for (int column = 0; column < ROOM_WIDTH; column++) {
            float down = PI * ((float)row + 0.5F) / ROOM_HEIGHT;
            float around = 2 * PI * (((float)column + 0.5F) / ROOM_WIDTH - 0.5F);
            texels[row][column] = room_radiance(
                (ln_vec3){sinf(down) * cosf(around), cosf(down), sinf(down) * sinf(around)});
        }
    }
    return ln_image_create(scene,
                           &(ln_image_desc){.name = "studio",
                                            .format = LN_IMAGE_RGBA32F,
                                            .width = ROOM_WIDTH,
                                            .height = ROOM_HEIGHT,
                                            .pixels = texels,
                                            .size = sizeof texels},
                           error);
}

static bool add_sun(ln_scene *scene, ln_error *error) {
    ln_quat facing = ln_view_look_at(toward_sun, (ln_vec3){0}).rotation;
    ln_node node =
        ln_node_create(scene, &(ln_node_desc){.name = "sun", .transform.rotation = facing}, error);
    ln_light_desc sun = {.name = "sun",
                         .node = node,
                         .kind = LN_LIGHT_DIRECTIONAL,
                         .color = {1, 0.96F, 0.9F},
                         .intensity = 1.6F,
                         .cast_shadows = true};
    return node.id && ln_light_create(scene, &sun, error).id;
}

bool studio_light(ln_scene *scene, ln_error *error) {
    bool has_own_lights = ln_scene_count(scene).lights > 0;
    ln_environment environment = *ln_scene_get_environment(scene);
    environment.light = create_room(scene, error);
    environment.light_intensity = has_own_lights ? 0.25F : 1;
    environment.sky_color = (ln_color){0.045F, 0.048F, 0.055F, 1};
    return environment.light.id && ln_scene_set_environment(scene, &environment, error) &&
           (has_own_lights || add_sun(scene, error));
}
