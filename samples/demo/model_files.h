/* Each of these writes models/NAME.dae or models/NAME.msh, and frees the model. */
#ifndef DEMO_MODEL_FILES_H
#define DEMO_MODEL_FILES_H

#include "mesh.h"

typedef enum collada_dialect {
    COLLADA_Y_UP,
    COLLADA_Z_UP,
    COLLADA_1_3
} collada_dialect;

/* Bones that hang in a chain from the origin, and sway about X in a loop. */
typedef struct bone_chain {
    int count;
    double spacing, degrees, seconds;
} bone_chain;

void save_collada(model *shape, collada_dialect dialect);
void save_skinned_collada(model *shape, const bone_chain *bones);
void save_msh(model *shape);

#endif
