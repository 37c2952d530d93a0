/* .ent files. */
#ifndef DEMO_ENTITY_H
#define DEMO_ENTITY_H

#include "mesh.h"

/* Writes entities/NAME.ent for the model of that name, and empties `effects` into it. */
void save_entity(const model *shape, const char *type, buffer *effects);

#endif
