#include "figure.h"

#include <stdlib.h>

#include "kit/props.h"
#include "vector.h"

/* Each right bone follows its left one. */
enum {
    HIPS,
    CHEST,
    HEAD,
    ARM,
    FOREARM = ARM + 2,
    THIGH = FOREARM + 2,
    SHIN = THIGH + 2,
    FOOT = SHIN + 2,

    SIDES = 20,
    MOST_VERTICES = 80 * SIDES,
    MOST_KEYS = 8
};
_Static_assert(FOOT + 2 == BONE_COUNT, "the right foot is the last bone");

/* At rest, in the figure's space. No bone is turned, so its inverse bind is a translation. */
static const struct bone {
    int parent;
    ln_vec3 place;
} bones[BONE_COUNT] = {
    {-1, {0, 0.95F, 0}},          {HIPS, {0, 1.08F, 0}},        {CHEST, {0, 1.52F, 0}},
    {CHEST, {0, 1.43F, -0.22F}},  {CHEST, {0, 1.43F, 0.22F}},   {ARM, {0, 1.16F, -0.22F}},
    {ARM + 1, {0, 1.16F, 0.22F}}, {HIPS, {0, 0.92F, -0.1F}},    {HIPS, {0, 0.92F, 0.1F}},
    {THIGH, {0, 0.5F, -0.1F}},    {THIGH + 1, {0, 0.5F, 0.1F}}, {SHIN, {0, 0.1F, -0.1F}},
    {SHIN + 1, {0, 0.1F, 0.1F}},
};

const ln_vec3 boot_corners[8] = {
    {-0.07F, -0.1F, -0.05F}, {0.21F, -0.1F, -0.05F}, {-0.06F, 0.03F, -0.05F},
    {0.17F, -0.04F, -0.05F}, {-0.07F, -0.1F, 0.05F}, {0.21F, -0.1F, 0.05F},
    {-0.06F, 0.03F, 0.05F},  {0.17F, -0.04F, 0.05F},
};

/* ---- The mesh: closed tubes, each a stack of rings ------------------------------------------- */

enum {
    SKIN,
    SHIRT,
    SHORTS,
    BOOT
};
static const ln_color palette[] = {{0.62F, 0.33F, 0.2F, 1},
                                   {0.75F, 0.05F, 0.04F, 1},
                                   {0.85F, 0.85F, 0.85F, 1},
                                   {0.02F, 0.02F, 0.03F, 1}};

typedef struct ring {
    float height, radius;
    int color, bone;
    float parent_share; /* of its weight, which makes a joint bend smoothly */
} ring;

/* clang-format off */
static const ring trunk[] = {
    {1.525F, 0, SHIRT, CHEST, 0}, {1.495F, 0.12F, SHIRT, CHEST, 0}, {1.455F, 0.18F, SHIRT, CHEST, 0},
    {1.37F, 0.185F, SHIRT, CHEST, 0},
    {1.2F, 0.17F, SHIRT, CHEST, 0.1F}, {1.08F, 0.155F, SHIRT, CHEST, 0.5F}, {1, 0.17F, SHIRT, HIPS, 0},
    {0.99F, 0.17F, SHORTS, HIPS, 0}, {0.89F, 0.165F, SHORTS, HIPS, 0}, {0.83F, 0, SHORTS, HIPS, 0}};
static const ring head[] = {
    {1.78F, 0, SKIN, HEAD, 0}, {1.75F, 0.07F, SKIN, HEAD, 0}, {1.7F, 0.097F, SKIN, HEAD, 0},
    {1.65F, 0.097F, SKIN, HEAD, 0}, {1.605F, 0.08F, SKIN, HEAD, 0}, {1.57F, 0.047F, SKIN, HEAD, 0},
    {1.49F, 0.047F, SKIN, HEAD, 0.8F}, {1.42F, 0, SKIN, HEAD, 1}};
static const ring arm[] = {
    {1.475F, 0, SHIRT, ARM, 0.5F}, {1.468F, 0.03F, SHIRT, ARM, 0.4F}, {1.447F, 0.053F, SHIRT, ARM, 0.3F},
    {1.41F, 0.063F, SHIRT, ARM, 0.1F}, {1.29F, 0.056F, SHIRT, ARM, 0},
    {1.28F, 0.047F, SKIN, ARM, 0}, {1.16F, 0.042F, SKIN, FOREARM, 0.5F}, {1.09F, 0.043F, SKIN, FOREARM, 0},
    {0.95F, 0.029F, SKIN, FOREARM, 0}, {0.89F, 0.043F, SKIN, FOREARM, 0}, {0.84F, 0, SKIN, FOREARM, 0}};
static const ring leg[] = {
    {1, 0, SHORTS, THIGH, 1}, {0.97F, 0.065F, SHORTS, THIGH, 0.8F}, {0.88F, 0.096F, SHORTS, THIGH, 0.3F},
    {0.68F, 0.092F, SHORTS, THIGH, 0},
    {0.67F, 0.076F, SKIN, THIGH, 0}, {0.57F, 0.065F, SKIN, SHIN, 0.9F}, {0.5F, 0.058F, SKIN, SHIN, 0.5F},
    {0.43F, 0.058F, SKIN, SHIN, 0.1F}, {0.42F, 0.062F, SHIRT, SHIN, 0}, {0.33F, 0.063F, SHIRT, SHIN, 0},
    {0.15F, 0.04F, SHIRT, SHIN, 0}, {0.08F, 0.04F, SHIRT, FOOT, 0.2F}, {0.04F, 0, SHIRT, FOOT, 0}};
/* clang-format on */

typedef struct body {
    ln_vec3 positions[MOST_VERTICES], normals[MOST_VERTICES];
    ln_color colors[MOST_VERTICES];
    ln_vertex_joints joints[MOST_VERTICES];
    uint32_t indices[6 * MOST_VERTICES];
    uint32_t vertex_count, index_count;
} body;

/* `right` is 1 for a right limb. `flatness` thins the tube from front to back. */
static void add_tube(body *made, const ring *rings, size_t count, int right, float flatness) {
    for (size_t row = 0; row < count; row++) {
        ring at = rings[row], above = rings[row ? row - 1 : 0];
        ring below = rings[row + 1 < count ? row + 1 : row];
        float rise = atan2f(below.radius - above.radius, above.height - below.height);
        int bone = at.bone + right, parent = bone == HIPS ? HIPS : bones[bone].parent;
        for (uint32_t side = 0; side < SIDES; side++) {
            uint32_t vertex = made->vertex_count++, next = vertex - side + (side + 1) % SIDES;
            float angle = 2 * PI * (float)side / SIDES;
            ln_vec3 point = on_circle(at.radius, angle, at.height);
            made->positions[vertex] =
                (ln_vec3){point.x * (1 - flatness), point.y, point.z + bones[bone].place.z};
            made->normals[vertex] = on_circle(cosf(rise), angle, sinf(rise));
            made->colors[vertex] = palette[at.color];
            made->joints[vertex] = (ln_vertex_joints){{(uint16_t)bone, (uint16_t)parent},
                                                      {1 - at.parent_share, at.parent_share}};
            const uint32_t quad[] = {vertex, vertex + SIDES, next,
                                     next,   vertex + SIDES, next + SIDES};
            for (size_t i = 0; i < COUNT_OF(quad) && row + 1 < count; i++)
                made->indices[made->index_count++] = quad[i];
        }
    }
}

static ln_mesh create_body(sample_host *host) {
    body *made = calloc(1, sizeof *made);
    if (!made) {
        *host->error = (ln_error){LN_ERROR_OUT_OF_MEMORY, "out of memory"};
        return (ln_mesh){0};
    }
    add_tube(made, trunk, COUNT_OF(trunk), 0, 0.35F);
    add_tube(made, head, COUNT_OF(head), 0, 0);
    for (int right = 0; right < 2; right++) {
        add_tube(made, arm, COUNT_OF(arm), right, 0);
        add_tube(made, leg, COUNT_OF(leg), right, 0);
    }
    ln_mesh mesh =
        CREATE(host, mesh, .name = "body", .vertex_count = made->vertex_count,
               .positions = made->positions, .normals = made->normals, .colors = made->colors,
               .joints = made->joints, .indices = made->indices, .index_count = made->index_count);
    free(made);
    return mesh;
}

/* ---- The hair, the face and the collar ------------------------------------------------------- */

#define COLLAR_CENTRE ((ln_vec3){0, 1.515F, 0})
#define COLLAR_RADII ((ln_vec3){0.078F, 0.09F, 0.105F})

ln_vec3 collar_point(float angle) {
    ln_vec3 out = {-COLLAR_RADII.x * cosf(angle), 0.008F, COLLAR_RADII.z * sinf(angle)};
    return plus(COLLAR_CENTRE, out, 1);
}

static void attach(sample_host *host, const ln_node *joints, int bone, ln_mesh mesh,
                   ln_material material, ln_vec3 centre, ln_vec3 radii) {
    ln_node node = CREATE(host, node, .parent = joints[bone],
                          .transform = {minus(centre, bones[bone].place), .scale = radii});
    CREATE(host, instance, .node = node, .mesh = mesh, .material = material);
}

static void add_features(sample_host *host, const ln_node *joints) {
    ln_mesh ball = sphere_mesh(host, 32);
    ln_material skin =
        paint(host, (ln_vec3){palette[SKIN].r, palette[SKIN].g, palette[SKIN].b}, 0.7F);
    ln_material eye = paint(host, (ln_vec3){0.02F, 0.015F, 0.01F}, 0.3F);
    ln_material gold = paint(host, (ln_vec3){0.95F, 0.58F, 0.08F}, 0.4F);
    attach(host, joints, HEAD, ball, paint(host, HAIR_COLOR, 0.5F), (ln_vec3){-0.024F, 1.69F, 0},
           (ln_vec3){0.114F, 0.115F, 0.11F});
    attach(host, joints, HEAD, ball, skin, (ln_vec3){0.095F, 1.648F, 0},
           (ln_vec3){0.017F, 0.02F, 0.013F});
    for (int right = 0; right < 2; right++)
        attach(host, joints, HEAD, ball, eye, (ln_vec3){0.087F, 1.675F, right ? 0.036F : -0.036F},
               (ln_vec3){0.008F, 0.013F, 0.01F});
    attach(host, joints, CHEST, torus_mesh(host, 0.2F, 32), gold, COLLAR_CENTRE, COLLAR_RADII);
}

/* ---- The capsules ---------------------------------------------------------------------------- */

/* Each is in its bone's space, and those of a limb serve both sides. */
/* clang-format off */
static const struct bone_capsule {
    int bone;
    capsule shape;
} bone_capsules[] = {
    {HEAD,    {{{0, 0, 0},                {0, 0.1F, 0}},          {0.05F, 0.05F}}},
    {HEAD,    {{{-0.005F, 0.15F, 0},      {-0.022F, 0.168F, 0}},  {0.1F, 0.112F}}},
    {CHEST,   {{{0, 0.3F, -0.063F},       {0, 0, -0.053F}},       {0.122F, 0.105F}}},
    {CHEST,   {{{0, 0.3F, 0.063F},        {0, 0, 0.053F}},        {0.122F, 0.105F}}},
    {CHEST,   {{{0, 0.3F, 0},             {0, 0, 0}},             {0.125F, 0.105F}}},
    {HIPS,    {{{0, 0.05F, -0.06F},       {0, 0.05F, 0.06F}},     {0.112F, 0.112F}}},
    {HIPS,    {{{0, -0.05F, -0.075F},     {0, -0.05F, 0.075F}},   {0.12F, 0.12F}}},
    {ARM,     {{{0, 0, 0},                {0, -0.27F, 0}},        {0.065F, 0.052F}}},
    {FOREARM, {{{0, 0, 0},                {0, -0.28F, 0}},        {0.048F, 0.045F}}},
    {THIGH,   {{{0, -0.03F, 0},           {0, -0.4F, 0}},         {0.105F, 0.08F}}},
    {SHIN,    {{{0, -0.02F, 0},           {0, -0.4F, 0}},         {0.072F, 0.05F}}},
    {FOOT,    {{{-0.025F, -0.045F, 0},    {0.17F, -0.07F, 0}},    {0.085F, 0.065F}}}};
/* clang-format on */

static ln_mat4 from_rest(const ln_scene *scene, const figure *self, int bone) {
    ln_mat4 world = ln_node_world(scene, self->joints[bone]);
    ln_vec3 origin = transformed(&world, scaled(bones[bone].place, -1));
    world.m[12] = origin.x;
    world.m[13] = origin.y;
    world.m[14] = origin.z;
    return world;
}

body_pose figure_pose(const ln_scene *scene, const figure *self) {
    body_pose pose = {.chest = from_rest(scene, self, CHEST), .head = from_rest(scene, self, HEAD)};
    capsule *next = pose.capsules;
    for (size_t i = 0; i < COUNT_OF(bone_capsules); i++) {
        int bone = bone_capsules[i].bone;
        for (int right = 0; right <= (bone >= ARM); right++, next++) {
            ln_mat4 world = ln_node_world(scene, self->joints[bone + right]);
            *next = bone_capsules[i].shape;
            for (int end = 0; end < 2; end++)
                next->ends[end] = transformed(&world, next->ends[end]);
        }
    }
    return pose;
}

/* ---- The clips ------------------------------------------------------------------------------- */

typedef struct pose {
    float time, lift;          /* of the hips */
    float degrees[BONE_COUNT]; /* about Z: a hanging limb swings forwards, a spine leans back */
} pose;

/* clang-format off */
/*   time   lift    hips chest head  arms      forearms  thighs     shins       feet */
static const pose idle[] = {
    {0,     0,      { 0,   0,   0,    4,  -2,  12,  16,    5,  -2,   -5,   -3,    0,   5}},
    {1.25F, -0.01F, { 0,  -3,  -4,   -2,   5,  20,  22,    9,   3,  -13,  -12,    4,   9}},
    {IDLE_SECONDS, 0, { 0,   0,   0,    4,  -2,  12,  16,    5,  -2,   -5,   -3,    0,   5}}};
static const pose run[] = {
    {0,     0.01F,  {-6,  -8,   8,  -40,  45,  75,  95,   48, -24,  -25,  -40,    0, -25}},
    {0.16F, -0.04F, {-6, -10,   9,    0,   0,  85,  85,   20,  15,  -35, -105,   20, -20}},
    {0.32F, 0.01F,  {-6,  -8,   8,   45, -40,  95,  75,  -24,  48,  -40,  -25,  -25,   0}},
    {0.48F, -0.04F, {-6, -10,   9,    0,   0,  85,  85,   15,  20, -105,  -35,  -20,  20}},
    {0.64F, 0.01F,  {-6,  -8,   8,  -40,  45,  75,  95,   48, -24,  -25,  -40,    0, -25}}};
static const pose kick[] = {
    {0,     0,      {-4,  -4,   0,  -20,  25,  60,  70,   35, -20,  -25,  -60,    0, -20}},
    {0.26F, -0.03F, { 0,   4, -16,  -50,  40,  30,  50,   24, -42,  -26,  -90,    2, -35}},
    {0.36F, -0.02F, { 4,   0, -20,   10,   0,  40,  35,   10,  10,  -22,  -28,    8, -12}},
    {0.46F,  0,     {10,  -6, -10,   60, -45,  50,  25,   -8,  68,   -8,   -6,    2, -20}},
    {0.62F,  0.01F, {10, -10,   0,   65, -50,  50,  25,  -12,  80,   -4,  -12,   -4, -10}},
    {KICK_SECONDS, 0, {0, -2,   2,   15, -10,  25,  20,    2,  14,   -6,  -22,    4,   5}}};
/* clang-format on */

static ln_clip create_clip(sample_host *host, const ln_node *joints, const char *name,
                           const pose *poses, uint32_t count) {
    float times[MOST_KEYS];
    ln_vec3 hips[MOST_KEYS];
    ln_quat turns[BONE_COUNT][MOST_KEYS];
    ln_channel channels[BONE_COUNT + 1];
    for (uint32_t key = 0; key < count; key++) {
        times[key] = poses[key].time;
        hips[key] = (ln_vec3){0, bones[HIPS].place.y + poses[key].lift, 0};
        for (int bone = 0; bone < BONE_COUNT; bone++)
            turns[bone][key] = turned(Z_AXIS, poses[key].degrees[bone] * PI / 180);
    }
    for (int i = 0; i <= BONE_COUNT; i++) {
        bool lifts = i == BONE_COUNT;
        channels[i] = (ln_channel){.node = joints[lifts ? HIPS : i],
                                   .target = lifts ? LN_ANIMATE_POSITION : LN_ANIMATE_ROTATION,
                                   .key_count = count,
                                   .times = times,
                                   .values = lifts ? (const float *)hips : (const float *)turns[i]};
    }
    return CREATE(host, clip, .name = name, .channels = channels, .channel_count = BONE_COUNT + 1);
}

figure create_figure(sample_host *host) {
    figure made = {.root = CREATE(host, node, .name = "figure")};
    ln_node *joints = made.joints;
    ln_mat4 inverse_binds[BONE_COUNT];
    for (int i = 0; i < BONE_COUNT; i++) {
        ln_vec3 at = bones[i].place, from = i == HIPS ? (ln_vec3){0} : bones[bones[i].parent].place;
        joints[i] = CREATE(host, node, .parent = i == HIPS ? made.root : joints[bones[i].parent],
                           .transform.position = minus(at, from));
        inverse_binds[i] = translation(scaled(at, -1));
    }
    made.skin = CREATE(host, skin, .joints = joints, .inverse_binds = inverse_binds,
                       .joint_count = BONE_COUNT);
    ln_material cloth = paint(host, (ln_vec3){1, 1, 1}, 0.7F);
    CREATE(host, instance, .node = made.root, .mesh = create_body(host), .material = cloth,
           .skin = made.skin);
    add_features(host, joints);

    /* A boot is drawn just as it collides, and rides its bone by having it as its node. */
    ln_mesh boot = hexahedron_mesh(host, boot_corners);
    for (int right = 0; right < 2; right++) {
        made.feet[right] = joints[FOOT + right];
        CREATE(host, instance, .node = made.feet[right], .mesh = boot, .material = cloth,
               .color = palette[BOOT]);
    }
    made.clips[IDLE] = create_clip(host, joints, "idle", idle, COUNT_OF(idle));
    made.clips[RUN] = create_clip(host, joints, "run", run, COUNT_OF(run));
    made.clips[KICK] = create_clip(host, joints, "kick", kick, COUNT_OF(kick));
    return made;
}
