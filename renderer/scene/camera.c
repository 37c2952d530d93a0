#include "base/maths.h"
#include "scene/objects.h"

#define DEFAULT_FOV (LN_PI / 4)

static uint32_t store_camera(ln_scene *scene, const uint32_t *id, ln_camera_desc desc,
                             ln_error *error) {
    const ln_lens *lens = &desc.lens;
    LN_DEFAULT(desc.lens.fov, DEFAULT_FOV);
    if (!ln_all_finite(lens, sizeof *lens) || lens->fov <= 0 || lens->fov >= LN_PI)
        return ln_refuse(error, "camera", desc.name, "its field of view is not between 0 and pi");
    if (lens->ortho_height < 0 || lens->near_plane < 0 ||
        (lens->far_plane != 0 && lens->far_plane <= lens->near_plane))
        return ln_refuse(error, "camera", desc.name, "its height or its planes are wrong");
    return ln_object_store(scene, ln_kind_camera, id, &desc, error);
}

LN_DEFINE_PLAIN_VERBS(camera, cameras)
LN_DEFINE_FIND(camera, cameras)

ln_view ln_camera_view(const ln_scene *scene, ln_camera camera) {
    const ln_camera_desc *desc = ln_camera_get(scene, camera);
    ln_mat4 world = desc ? ln_node_world(scene, desc->node) : LN_IDENTITY;
    ln_mat4 orientation = desc ? ln_node_orientation(scene, desc->node) : LN_IDENTITY;
    return (ln_view){ln_column(&world, 3), ln_rotation_of(&orientation),
                     desc ? desc->lens : (ln_lens){.fov = DEFAULT_FOV}};
}

ln_view ln_view_look_at(ln_vec3 eye, ln_vec3 target) {
    ln_vec3 back = ln_subtract(eye, target);
    ln_mat4 basis = {{1, 0, 0, 0, 0, 1, 0, 0, back.x, back.y, back.z, 0, 0, 0, 0, 1}};
    return (ln_view){eye, ln_rotation_of(&basis), {.fov = DEFAULT_FOV}};
}

// From +Z, where glTF's models face, and just far enough back for the nearest side to fit.
ln_view ln_view_framing(ln_bounds bounds, float aspect) {
    if (bounds.min.x > bounds.max.x)
        bounds = (ln_bounds){{-1, -1, -1}, {1, 1, 1}};
    ln_vec3 half = ln_subtract(ln_scale(bounds.max, 0.5f), ln_scale(bounds.min, 0.5f));
    ln_vec3 center = ln_add(bounds.min, half), back = {0, 0, 1};
    ln_quat rotation = {0, 0, 0, 1};
    // From the front, unless that would show a sheet edge-on.
    const float thin = half.z / 100, quarter_turn = sqrtf(0.5f);
    if (half.x < thin) {
        half = (ln_vec3){half.z, half.y, half.x};
        back = (ln_vec3){1, 0, 0};
        rotation = (ln_quat){0, quarter_turn, 0, quarter_turn};
    } else if (half.y < thin) {
        half = (ln_vec3){half.x, half.z, half.y};
        back = (ln_vec3){0, 1, 0};
        rotation = (ln_quat){-quarter_turn, 0, 0, quarter_turn};
    }
    float height = fmaxf(half.y, aspect > 0 ? half.x / aspect : half.x);
    height = fmaxf(height, half.z / 4);
    const float margin = 1.1f;
    float distance = half.z + (height > 0 ? height : 1) * margin / tanf(DEFAULT_FOV / 2);
    return (ln_view){ln_add(center, ln_scale(back, distance)), rotation, {.fov = DEFAULT_FOV}};
}

ln_ray ln_view_ray(const ln_view *view, float x, float y, uint32_t width, uint32_t height) {
    const ln_lens *lens = &view->lens;
    bool perspective = lens->ortho_height == 0;
    float tall =
        perspective ? 2 * tanf((lens->fov != 0 ? lens->fov : DEFAULT_FOV) / 2) : lens->ortho_height;
    float pixel = tall / (float)height;
    // A rotation of zero composes to none.
    ln_mat4 turn = ln_compose(&(ln_transform){.rotation = view->rotation, .scale = LN_ONES});
    ln_vec3 aside = ln_add(ln_scale(ln_column(&turn, 0), (x - (float)width / 2) * pixel),
                           ln_scale(ln_column(&turn, 1), ((float)height / 2 - y) * pixel));
    ln_ray ray = {.origin = view->position, .direction = ln_scale(ln_column(&turn, 2), -1)};
    if (perspective)
        ray.direction = ln_add(ray.direction, aside);
    else
        ray.origin = ln_add(ray.origin, aside);
    if (lens->far_plane != 0)
        ray.max_distance = lens->far_plane * sqrtf(ln_dot(ray.direction, ray.direction));
    ln_normalize(&ray.direction);
    return ray;
}
