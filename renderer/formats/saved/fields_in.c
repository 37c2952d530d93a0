// Tagged fields into a struct. Arrays of numbers are used where they lie in the file.
#include "base/maths.h"
#include "formats/saved/saved.h"

bool ln_take_field(ln_bytes *rest, ln_stored_field *field, ln_error *error) {
    uint32_t header[2] = {0};
    memcpy(header, rest->data, LN_MIN(rest->size, sizeof header));
    uint64_t whole = sizeof header + (((uint64_t)header[1] + 3) & ~(uint64_t)3);
    *field = (ln_stored_field){header[0], {rest->data + LN_MIN(rest->size, sizeof header), 0}};
    if (whole > rest->size)
        return ln_fail_format(error, "a field is larger than what holds it");
    field->value.size = header[1];
    *rest = (ln_bytes){rest->data + whole, rest->size - whole};
    return true;
}

bool ln_reserve_lamps(ln_saved_reader *reader, uint32_t count) {
    ln_loader *loader = reader->loader;
    if (count > loader->bytes_read / LN_FIELD_HEADER_SIZE)
        return ln_fail_format(loader->error, "it refers to lamp %u, which the file lacks", count);
    while (reader->ids[ln_kind_lamp].count < count) {
        ln_lamp lamp = ln_lamp_create(loader->scene, &(ln_lamp_desc){0}, loader->error);
        if (!lamp.id)
            return false;
        if (!ln_array_push(&reader->ids[ln_kind_lamp], lamp.id))
            return ln_fail_memory(loader->error);
    }
    return true;
}

// Lamps and lights refer to each other, so a lamp may be named before its record.
static bool resolve(ln_saved_reader *reader, ln_kind kind, uint32_t *reference) {
    if (kind == ln_kind_lamp && !ln_reserve_lamps(reader, *reference))
        return false;
    if (*reference > reader->ids[kind].count)
        return ln_fail_format(reader->loader->error, "it refers to object %u of only %u so far",
                              *reference, reader->ids[kind].count);
    *reference = *reference ? reader->ids[kind].items[*reference - 1] : 0;
    return true;
}

static bool refuse(const ln_saved_reader *reader, const ln_field *field, const char *fault) {
    return ln_fail_format(reader->loader->error, "field %u %s", field->tag, fault);
}

// Each item has a field, so a list can't claim more than the file has room for.
static bool read_list_item(ln_saved_reader *reader, const ln_field *field, ln_stored_field stored,
                           uint64_t count, void **items) {
    ln_loader *loader = reader->loader;
    uint32_t index = stored.key - (field->tag << LN_TAG_SHIFT);
    if (index >= count || count > loader->bytes_read / LN_FIELD_HEADER_SIZE)
        return refuse(reader, field, "disagrees with its count");
    if (!*items && (!ln_loader_spend(loader, count * field->item_size) ||
                    !(*items = ln_loader_alloc(loader, count, field->item_size))))
        return false;
    return ln_read_fields(reader, field->schema, stored.value,
                          (char *)*items + index * field->item_size);
}

static bool read_items(ln_saved_reader *reader, const ln_field *field, ln_stored_field stored,
                       void *owner) {
    void **items = (void **)((char *)owner + field->offset);
    uint64_t count = ln_field_count(field, owner, reader->record, reader->loader->scene);
    if (field->type == LN_FIELD_LIST)
        return read_list_item(reader, field, stored, count, items);
    if (stored.value.size != count * field->item_size)
        return refuse(reader, field, "disagrees with its count");
    *items = stored.value.data;
    for (uint64_t i = 0; field->type == LN_FIELD_IDS && i < count; i++)
        if (!resolve(reader, field->kind, (uint32_t *)*items + i))
            return false;
    return true;
}

static bool read_word(ln_saved_reader *reader, const ln_field *field, ln_bytes value,
                      void *member) {
    uint32_t word;
    if (value.size != sizeof word)
        return refuse(reader, field, "has the wrong size");
    memcpy(&word, value.data, sizeof word);
    if (field->type == LN_FIELD_BOOL)
        word = word != 0;
    if (field->type == LN_FIELD_ID && !resolve(reader, field->kind, &word))
        return false;
    memcpy(member, &word, LN_MIN(field->size, sizeof word));
    return true;
}

static bool read_member(ln_saved_reader *reader, const ln_field *field, ln_stored_field stored,
                        void *owner) {
    void *member = (char *)owner + field->offset;
    ln_bytes value = stored.value;
    uint32_t index = stored.key - (field->tag << LN_TAG_SHIFT);
    if (index && field->type != LN_FIELD_STRUCTS && field->type != LN_FIELD_LIST)
        return refuse(reader, field, "has an index");
    switch (field->type) {
    case LN_FIELD_FLOATS: // a fixed array may have grown since
        if (value.size % sizeof(float) || !ln_all_finite(value.data, value.size))
            return refuse(reader, field, "doesn't hold finite numbers");
        memcpy(member, value.data, LN_MIN(value.size, field->size));
        return true;
    case LN_FIELD_DOUBLE:
        if (value.size != field->size)
            return refuse(reader, field, "has the wrong size");
        memcpy(member, value.data, value.size);
        return !isnan(*(double *)member) || refuse(reader, field, "is not a number");
    case LN_FIELD_WORD:
    case LN_FIELD_BOOL:
    case LN_FIELD_ID: return read_word(reader, field, value, member);
    case LN_FIELD_STRING:
    case LN_FIELD_NAME:
        *(const char **)member = (const char *)value.data;
        return (value.size && !value.data[value.size - 1]) || refuse(reader, field, "has no end");
    case LN_FIELD_STRUCTS:
        return index >= field->size / field->item_size ||
               ln_read_fields(reader, field->schema, value,
                              (char *)member + index * field->item_size);
    case LN_FIELD_ARRAY:
    case LN_FIELD_IDS:
    case LN_FIELD_LIST: break;
    }
    return read_items(reader, field, stored, owner);
}

// Keys ascend, so no count can change after its array has been checked.
bool ln_read_fields(ln_saved_reader *reader, const ln_field *schema, ln_bytes fields, void *owner) {
    ln_error *error = reader->loader->error;
    for (uint32_t previous = 0; fields.size > 0;) {
        ln_stored_field stored;
        if (!ln_take_field(&fields, &stored, error))
            return false;
        if (stored.key <= previous)
            return ln_fail_format(error, "its fields are out of order");
        previous = stored.key;
        uint32_t tag = stored.key >> LN_TAG_SHIFT;
        while (schema->tag && schema->tag < tag)
            schema++;
        if (tag && schema->tag == tag && !read_member(reader, schema, stored, owner))
            return false;
    }
    return true;
}
