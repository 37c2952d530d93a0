#include <os/text.h>

#include "commands.h"

status print_json(cJSON *json, FILE *stream) {
    char *text = cJSON_Print(json);
    cJSON_Delete(json);
    if (!text)
        return fail(STATUS_BAD_INPUT, "out of memory");
    rhi_print_json(stream, text);
    cJSON_free(text);
    return STATUS_OK;
}

cJSON *add_object_to_array(cJSON *array) {
    cJSON *object = cJSON_CreateObject();
    if (cJSON_AddItemToArray(array, object))
        return object;
    cJSON_Delete(object);
    return NULL;
}
