#include "braid.h"

#include <stdlib.h>

#include "kit/props.h"
#include "vector.h"

/* It is modelled along +Y, and is widest along Z. */
#define LINK (BRAID_LENGTH / (BRAID_PARTICLES - 1))
#define TIED_AT (LINK * (BRAID_PARTICLES - 3))
#define PLAIT_LENGTH 0.135F /* in which a strand goes from side to side and back */

enum {
    STRANDS = 3,
    RINGS = 96,
    SIDES = 10,
    VERTICES = STRANDS * RINGS * SIDES
};

typedef struct strands {
    ln_vec3 positions[VERTICES], normals[VERTICES];
    ln_color colors[VERTICES];
    ln_vertex_joints joints[VERTICES];
    uint32_t indices[6 * VERTICES], index_count;
} strands;

/* From 0 to 1: it tapers, is pinched by the tie, and ends in a pointed tuft. */
static float fullness(float along) {
    if (along < TIED_AT)
        return 1 - 0.2F * along / TIED_AT - 0.35F * smoothstep(TIED_AT - 0.04F, TIED_AT, along);
    float tuft = saturate((along - TIED_AT) / (BRAID_LENGTH - TIED_AT));
    return (1 - tuft) * (0.45F + 2.2F * tuft);
}

/* Seen from the end, each strand follows a figure of eight, a third of a lap behind the next. That
 * takes it over one neighbour and under the other. Past the tie, the strands run straight. */
static ln_vec3 strand_centre(int strand, float along) {
    float phase = 2 * PI * (fminf(along, TIED_AT) / PLAIT_LENGTH + (float)strand / STRANDS);
    float size = fullness(along);
    return (ln_vec3){0.012F * size * sinf(2 * phase), along, 0.021F * size * sinf(phase)};
}

static ln_vertex_joints joints_at(float along) {
    float place = fminf(along / LINK, BRAID_PARTICLES - 1.001F), share = place - floorf(place);
    return (ln_vertex_joints){{(uint16_t)place, (uint16_t)(place + 1)}, {1 - share, share}};
}

static void add_ring(strands *made, int strand, int ring) {
    float along = BRAID_LENGTH * (float)ring / (RINGS - 1);
    ln_vec3 centre = strand_centre(strand, along);
    ln_vec3 way = normalized(minus(centre, strand_centre(strand, along - 0.002F)));
    ln_vec3 out = normalized(cross(way, Z_AXIS)), aside = cross(out, way);
    for (uint32_t side = 0; side < SIDES; side++) {
        uint32_t vertex = (strand * RINGS + ring) * SIDES + side;
        uint32_t next = vertex - side + (side + 1) % SIDES;
        float angle = 2 * PI * (float)side / SIDES;
        ln_vec3 normal = plus(scaled(out, sinf(angle)), aside, cosf(angle));
        ln_vec3 point = plus(centre, normal, 0.0145F * fullness(along));
        /* Streaks along the strand, which darkens where it dives into the plait. */
        float depth = hypotf(point.x, 0.75F * point.z) / (0.026F * fullness(along) + 1e-6F);
        float shade =
            (0.7F + 0.5F * chance(side, strand)) * (0.3F + 0.7F * smoothstep(0.4F, 1, depth));
        made->positions[vertex] = point;
        made->normals[vertex] = normal;
        made->colors[vertex] = (ln_color){shade, shade, shade, 1};
        made->joints[vertex] = joints_at(along);
        const uint32_t quad[] = {vertex, next, vertex + SIDES, next, next + SIDES, vertex + SIDES};
        for (size_t i = 0; i < COUNT_OF(quad) && ring + 1 < RINGS; i++)
            made->indices[made->index_count++] = quad[i];
    }
}

static ln_mesh create_strands(sample_host *host) {
    strands *made = calloc(1, sizeof *made);
    if (!made) {
        *host->error = (ln_error){LN_ERROR_OUT_OF_MEMORY, "out of memory"};
        return (ln_mesh){0};
    }
    for (int strand = 0; strand < STRANDS; strand++)
        for (int ring = 0; ring < RINGS; ring++)
            add_ring(made, strand, ring);
    ln_mesh mesh =
        CREATE(host, mesh, .name = "braid", .vertex_count = VERTICES, .positions = made->positions,
               .normals = made->normals, .colors = made->colors, .joints = made->joints,
               .indices = made->indices, .index_count = made->index_count);
    free(made);
    return mesh;
}

static void add_tie(sample_host *host, ln_node joint, ln_mesh ring, ln_material material,
                    float radius) {
    ln_node node =
        CREATE(host, node, .parent = joint, .transform.scale = {radius, 1.8F * radius, radius});
    CREATE(host, instance, .node = node, .mesh = ring, .material = material);
}

braid create_braid(sample_host *host) {
    braid made;
    ln_mat4 inverse_binds[BRAID_PARTICLES];
    for (int i = 0; i < BRAID_PARTICLES; i++) {
        made.joints[i] = CREATE(host, node, .name = "braid");
        inverse_binds[i] = translation((ln_vec3){0, -LINK * (float)i, 0});
    }
    made.skin = CREATE(host, skin, .joints = made.joints, .inverse_binds = inverse_binds,
                       .joint_count = BRAID_PARTICLES);
    CREATE(host, instance, .mesh = create_strands(host), .material = paint(host, HAIR_COLOR, 0.45F),
           .skin = made.skin);
    ln_mesh ring = torus_mesh(host, 0.4F, 16);
    ln_material ribbon = paint(host, (ln_vec3){0.85F, 0.85F, 0.85F}, 0.6F);
    add_tie(host, made.joints[1], ring, ribbon, 0.027F);
    add_tie(host, made.joints[BRAID_PARTICLES - 3], ring, ribbon, 0.015F);
    return made;
}

void pose_braid(sample_host *host, const braid *self, const ln_vec3 particles[BRAID_PARTICLES],
                const ln_mat4 *head) {
    /* Carrying one axis down from the head, joint by joint, keeps it from twisting. */
    ln_vec3 z = {head->m[8], head->m[9], head->m[10]};
    for (int i = 0; i < BRAID_PARTICLES; i++) {
        ln_vec3 at = particles[i];
        ln_vec3 y =
            normalized(minus(particles[i + (i < BRAID_PARTICLES - 1)], particles[i - (i > 0)]));
        ln_vec3 x = normalized(cross(y, z));
        z = cross(x, y);
        ln_mat4 world = {
            {x.x, x.y, x.z, 0, y.x, y.y, y.z, 0, z.x, z.y, z.z, 0, at.x, at.y, at.z, 1}};
        ln_node_set(host->scene, self->joints[i],
                    &(ln_node_desc){.name = "braid", .matrix = &world}, host->error);
    }
}
