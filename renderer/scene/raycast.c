// The nearest triangle along a ray. Triangles are always tested in the world, where
// ln_instance_vertex puts them, so two that share an edge leave no gap even in different instances.
#include "scene/raycast.h"

#include "base/maths.h"
#include "scene/instance.h"
#include "scene/objects.h"

enum {
    MOST_TRIANGLES_WITHOUT_TREE = 8
};

typedef struct cast {
    ln_scene *scene;
    uint32_t layers;
    ln_box_ray ray; // its direction has unit length
    // The ray's longest axis is last, and shearing the other two by it makes the ray that axis.
    int axes[3];
    double shear[2];

    // The nearest hit so far. A slot of 0 is none, and the distance is then the ray's limit.
    double distance;
    uint32_t slot, triangle;
    double normal[3];
} cast;

// An instance that the ray is being tried against.
typedef struct target {
    cast *cast;
    uint32_t slot;
    const ln_instance_record *instance;
    const ln_mesh_desc *mesh;
    const ln_vec3 *world_positions; // may be NULL
    bool rigid, cutout;
    int culled_side; // of a triangle: 1 is the one that sees it wind counter-clockwise; 0 neither
} target;

static double dot(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void cross(const double a[3], const double b[3], double product[3]) {
    product[0] = a[1] * b[2] - a[2] * b[1];
    product[1] = a[2] * b[0] - a[0] * b[2];
    product[2] = a[0] * b[1] - a[1] * b[0];
}

static ln_vec3 vertex_of(const target *t, uint32_t index) {
    const ln_scene *scene = t->cast->scene;
    if (t->world_positions)
        return t->world_positions[index];
    return t->rigid
               ? ln_transform_point(&t->instance->world, t->mesh->positions[index])
               : ln_instance_vertex(scene, (ln_instance){scene->instances.ids[t->slot]}, index);
}

// Swapping its ends negates this exactly. The products are apart so that neither is fused.
static double edge_function(const double from[2], const double to[2]) {
    double left = from[0] * to[1];
    double right = from[1] * to[0];
    return left - right;
}

// At one distance the first instance and triangle win, whichever the trees come to first.
static bool is_nearer(const cast *c, double distance, uint32_t slot, uint32_t triangle) {
    if (distance != c->distance)
        return distance >= 0 && distance < c->distance;
    return !c->slot || slot < c->slot || (slot == c->slot && triangle < c->triangle);
}

// The watertight test of Woop, Benthin and Wald.
static void try_triangle(void *context, uint32_t triangle) {
    const target *t = context;
    cast *c = t->cast;
    const uint32_t *corners = t->mesh->indices + 3 * (size_t)triangle;
    const double *origin = c->ray.origin, *direction = c->ray.direction;
    double points[3][3], flat[3][2];
    for (int i = 0; i < 3; i++) {
        ln_vec3 vertex = vertex_of(t, corners[i]);
        points[i][0] = vertex.x - origin[0];
        points[i][1] = vertex.y - origin[1];
        points[i][2] = vertex.z - origin[2];
        for (int k = 0; k < 2; k++)
            flat[i][k] = points[i][c->axes[k]] - c->shear[k] * points[i][c->axes[2]];
    }
    double u = edge_function(flat[1], flat[2]), v = edge_function(flat[2], flat[0]);
    double w = edge_function(flat[0], flat[1]), sum = u + v + w;
    if (!((u >= 0 && v >= 0 && w >= 0) || (u <= 0 && v <= 0 && w <= 0)) || sum == 0)
        return;
    int along = c->axes[2];
    double distance = (u * points[0][along] + v * points[1][along] + w * points[2][along]) /
                      (sum * direction[along]);
    if (!is_nearer(c, distance, t->slot, triangle))
        return;

    double edges[2][3], normal[3];
    for (int k = 0; k < 3; k++) {
        edges[0][k] = points[1][k] - points[0][k];
        edges[1][k] = points[2][k] - points[0][k];
    }
    cross(edges[0], edges[1], normal);
    double facing = dot(normal, direction), area = sqrt(dot(normal, normal));
    // Seen edge-on, a triangle's edge functions are nothing but rounding.
    if (!(fabs(facing) > 1e-12 * area))
        return;
    int side = facing < 0 ? 1 : -1;
    const float weights[] = {(float)(u / sum), (float)(v / sum), (float)(w / sum)};
    if (side == t->culled_side ||
        (t->cutout && ln_is_cut_out(c->scene, t->instance, corners, weights)))
        return;
    c->distance = distance;
    c->slot = t->slot;
    c->triangle = triangle;
    for (int k = 0; k < 3; k++)
        c->normal[k] = side * normal[k] / area;
}

// The rows of the inverse of a matrix's upper 3x3, times the determinant, which is returned.
static double adjugate(const ln_mat4 *matrix, double rows[3][3]) {
    double columns[3][3];
    for (int i = 0; i < 3; i++)
        for (int k = 0; k < 3; k++)
            columns[i][k] = matrix->m[4 * i + k];
    for (int i = 0; i < 3; i++)
        cross(columns[(i + 1) % 3], columns[(i + 2) % 3], rows[i]);
    return dot(rows[0], columns[0]);
}

static int culled_side(const ln_material_desc *material, bool mirrored) {
    ln_cull_mode mode = material->state.cull;
    if (mode == LN_CULL_NONE || (mode == LN_CULL_DEFAULT && material->double_sided))
        return 0;
    int front = material->state.clockwise_front != mirrored ? -1 : 1;
    return mode == LN_CULL_FRONT ? front : -front;
}

// False if it has no tree. A rigid instance searches its mesh's, with the ray in the mesh's space.
// One that is deformed, or flattened so that it has no such space, has a tree of its own.
static bool search_triangles(target *t, double adjugate_rows[3][3], double determinant) {
    cast *c = t->cast;
    bool shared = t->rigid && determinant != 0;
    ln_triangle_tree *triangles =
        shared ? ln_mesh_triangles(c->scene, ln_slot(t->instance->desc.mesh.id))
               : ln_world_triangles(c->scene, t->slot);
    if (!triangles)
        return false;
    t->world_positions = triangles->positions.items;

    ln_box_ray ray = c->ray;
    const float *shift = &t->instance->world.m[12];
    const double from[] = {ray.origin[0] - shift[0], ray.origin[1] - shift[1],
                           ray.origin[2] - shift[2]};
    double margin = ln_rounding_margin(t->instance);
    for (int k = 0; k < 3; k++) {
        const double *row = adjugate_rows[k];
        ray.margin[k] += margin;
        if (shared) {
            ray.origin[k] = dot(row, from) / determinant;
            ray.direction[k] = dot(row, c->ray.direction) / determinant;
            ray.margin[k] *= (fabs(row[0]) + fabs(row[1]) + fabs(row[2])) / fabs(determinant);
        }
    }
    ln_box_tree_cast(&triangles->tree, &ray, &c->distance, try_triangle, t);
    return true;
}

static void try_instance(void *context, uint32_t slot) {
    static const ln_material_desc plain;
    cast *c = context;
    const ln_instance_record *instance = ln_pool_at(&c->scene->instances, slot);
    if (!instance || !instance->visible || !(instance->desc.layers & c->layers))
        return;
    const ln_mesh_desc *mesh = ln_mesh_get(c->scene, instance->desc.mesh);
    const ln_material_desc *material = ln_material_get(c->scene, instance->desc.material);
    material = material ? material : &plain;
    if (!mesh || mesh->topology != LN_TOPOLOGY_TRIANGLES ||
        material->shading == LN_SHADING_AMNESIA_DECAL)
        return;

    double rows[3][3], determinant = adjugate(&instance->world, rows);
    target t = {
        .cast = c,
        .slot = slot,
        .instance = instance,
        .mesh = mesh,
        .rigid = !ln_instance_is_deformed(c->scene, instance),
        // Amnesia's translucents and water always blend.
        .cutout =
            material->blend == LN_BLEND_CUTOUT && material->shading < LN_SHADING_AMNESIA_DECAL,
        .culled_side = culled_side(material, determinant < 0 && !instance->desc.keep_winding),
    };
    uint32_t count = mesh->index_count / 3;
    if (count <= MOST_TRIANGLES_WITHOUT_TREE || !search_triangles(&t, rows, determinant))
        for (uint32_t triangle = 0; triangle < count; triangle++)
            try_triangle(&t, triangle);
}

// False for a ray that goes nowhere.
static bool aim(cast *c, const ln_ray *ray) {
    double direction[] = {ray->direction.x, ray->direction.y, ray->direction.z};
    double length = sqrt(dot(direction, direction));
    if (!LN_FINITE_FROM(ray, origin, direction) || length == 0 || !(ray->max_distance >= 0))
        return false;
    c->layers = ray->layers ? ray->layers : UINT32_MAX;
    c->distance =
        ln_is_unset(&ray->max_distance, sizeof ray->max_distance) ? INFINITY : ray->max_distance;
    c->ray = (ln_box_ray){.origin = {ray->origin.x, ray->origin.y, ray->origin.z}};
    double rounding = 16 * DBL_EPSILON * sqrt(dot(c->ray.origin, c->ray.origin));
    int longest = 0;
    for (int k = 0; k < 3; k++) {
        c->ray.direction[k] = direction[k] / length;
        c->ray.margin[k] = rounding;
        longest = fabs(direction[k]) > fabs(direction[longest]) ? k : longest;
    }
    for (int k = 0; k < 3; k++)
        c->axes[k] = (longest + 1 + k) % 3;
    for (int k = 0; k < 2; k++)
        c->shear[k] = direction[c->axes[k]] / direction[longest];
    return true;
}

bool ln_scene_raycast(ln_scene *scene, const ln_ray *ray, ln_hit *hit) {
    cast c = {.scene = scene};
    if (hit)
        *hit = (ln_hit){0};
    if (!aim(&c, ray))
        return false;
    ln_box_tree *tree = ln_instance_tree(scene);
    if (tree)
        ln_box_tree_cast(tree, &c.ray, &c.distance, try_instance, &c);
    for (uint32_t slot = 1; !tree && slot < scene->instances.end; slot++)
        try_instance(&c, slot);

    if (hit && c.slot) {
        float position[3];
        for (int k = 0; k < 3; k++)
            position[k] = (float)(c.ray.origin[k] + c.distance * c.ray.direction[k]);
        *hit = (ln_hit){.instance = {scene->instances.ids[c.slot]},
                        .position = {position[0], position[1], position[2]},
                        .normal = {(float)c.normal[0], (float)c.normal[1], (float)c.normal[2]},
                        .distance = (float)fabs(c.distance)};
    }
    return c.slot != 0;
}
