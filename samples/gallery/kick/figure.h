/* A footballer who faces +X: a skeleton, one skinned mesh and three clips. */
#ifndef KICK_FIGURE_H
#define KICK_FIGURE_H

#include "kit/sample.h"
#include "xpbd.h"

typedef enum action {
    IDLE,
    RUN,
    KICK,
    ACTION_COUNT
} action;

#define IDLE_SECONDS 2.5F
#define KICK_SECONDS 0.9F
#define HAIR_COLOR ((ln_vec3){0.4F, 0.11F, 0.02F})
#define BRAID_ROOT ((ln_vec3){-0.095F, 1.73F, 0}) /* in the figure's space, at rest */

enum {
    BONE_COUNT = 13,
    BODY_CAPSULES = 17
};

typedef struct figure {
    ln_node root, joints[BONE_COUNT];
    ln_node feet[2]; /* left and right; the right one kicks */
    ln_skin skin;
    ln_clip clips[ACTION_COUNT];
} figure;

/* The corners of a boot, in its foot bone's space. The second is at the toe. */
extern const ln_vec3 boot_corners[8];

figure create_figure(sample_host *host);

/* In the figure's space, at rest. Angle 0 is at the back, and it grows towards the figure's right.
 */
ln_vec3 collar_point(float angle);

/* What a costume needs of the figure, in the world: the bones it hangs from, and a shape to avoid.
 */
typedef struct body_pose {
    ln_mat4 chest, head; /* these carry points from where they are at rest */
    capsule capsules[BODY_CAPSULES];
} body_pose;

/* As of the scene's last evaluation. */
body_pose figure_pose(const ln_scene *scene, const figure *self);

#endif
