#ifndef VIEWER_COMMANDS_H
#define VIEWER_COMMANDS_H

#include <cJSON.h>

#include "options.h"

status command_view(const options *given);
status command_render(const options *given);
status command_info(const options *given);
status command_diff(const options *given);
status command_bench(const options *given);
status command_save(const options *given);
status command_backends(const options *given);
status command_samples(const options *given);

/* Writes it, and deletes it. */
status print_json(cJSON *json, FILE *stream);

cJSON *add_object_to_array(cJSON *array);

#endif
