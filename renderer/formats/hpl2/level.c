#include "formats/hpl2/level.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// Above what any object takes in the scene, with its pool's room to grow.
enum {
    OBJECT_BYTES = 1024
};

bool ln_hpl_check(ln_hpl_level *level, bool succeeded) {
    level->failed |= !succeeded;
    return !level->failed;
}

bool ln_hpl_check_memory(ln_hpl_level *level, bool succeeded) {
    return ln_hpl_check(level, succeeded || ln_fail_memory(level->loader->error));
}

void *ln_hpl_allocate(ln_hpl_level *level, size_t count, size_t item_size) {
    void *items = ln_loader_alloc(level->loader, count, item_size);
    return ln_hpl_check(level, items != NULL) ? items : NULL;
}

void ln_hpl_warn(ln_hpl_asset *file, const ln_xml_element *element, const char *format, ...) {
    char text[sizeof((ln_error *)NULL)->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    ln_loader *loader = file->level->loader;
    ln_hpl_check(file->level, element ? ln_loader_warn(loader, "%s: line %u: %s", file->path,
                                                       element->line, text)
                                      : ln_loader_warn(loader, "%s: %s", file->path, text));
}

bool ln_hpl_spend(ln_hpl_asset *file, uint64_t bytes) {
    ln_hpl_level *level = file->level;
    if (level->failed ||
        ln_hpl_check(level, ln_loader_spend(level->loader, bytes + ln_xml_take_work(file->root))))
        return !level->failed;
    return file != level->map && ln_fail_within(level->loader->error, "%s", file->path);
}

bool ln_hpl_made(ln_hpl_asset *file, uint32_t id) {
    ln_hpl_level *level = file->level;
    ln_hpl_spend(file, OBJECT_BYTES);
    if (id == 0 && ln_hpl_check_memory(level, level->refusal.code != LN_ERROR_OUT_OF_MEMORY))
        ln_hpl_warn(file, NULL, "%s", level->refusal.message);
    return id != 0;
}

// Entities multiply: a short map can name a long entity file many times.
static bool count_object(ln_hpl_level *level) {
    return !level->failed &&
           ln_hpl_check(level, ++level->object_count <= LN_HPL_MAX_OBJECTS ||
                                   ln_fail_format(level->loader->error,
                                                  "the map makes more than %d objects",
                                                  LN_HPL_MAX_OBJECTS));
}

ln_node ln_hpl_create_node(ln_hpl_asset *file, const ln_node_desc *desc) {
    ln_hpl_level *level = file->level;
    if (!count_object(level) || !ln_hpl_spend(file, desc->name ? strlen(desc->name) : 0))
        return (ln_node){0};
    ln_node node = ln_node_create(level->scene, desc, &level->refusal);
    ln_hpl_made(file, node.id);
    return node;
}

void ln_hpl_create_instance(ln_hpl_asset *file, const ln_instance_desc *desc) {
    ln_hpl_level *level = file->level;
    if (!desc->node.id || !desc->mesh.id || !desc->material.id || !count_object(level))
        return;
    ln_instance_desc instance = *desc;
    instance.keep_winding = true;
    ln_hpl_made(file, ln_instance_create(level->scene, &instance, &level->refusal).id);
}
