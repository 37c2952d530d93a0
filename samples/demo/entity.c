#include "entity.h"

void save_entity(const model *shape, const char *type, buffer *effects) {
    buffer out = {0};
    put(&out, "<Entity>\n<ModelData>\n");
    put_element(&out, "Entities", effects);
    if (shape->parts[0].material) {
        put(&out, "<Mesh Filename=\"models/%s.dae\">\n", shape->name);
        for (const part *each = shape->parts; each < parts_end(shape); each++)
            put(&out,
                "<SubMesh Name=\"%s\" WorldPos=\"0 0 0\" Rotation=\"0 0 0\" Scale=\"1 1 1\" />\n",
                part_name(each));
        put(&out, "</Mesh>\n");
    }
    put(&out, "</ModelData>\n<UserDefinedVariables EntityType=\"%s\" />\n</Entity>\n", type);
    save(&out, "entities/%s.ent", shape->name);
}
