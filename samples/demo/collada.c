/* COLLADA as the game reads it: a geometry for each material, which its diffuse image names. */
#include "model_files.h"

enum {
    SWAY_KEYS = 24
};

typedef struct document {
    buffer out;
    const model *shape;
    collada_dialect dialect;
    const bone_chain *bones;
} document;

static void put_library(document *doc, const char *name, const char *old_type, buffer *content) {
    char tag[64];
    snprintf(tag, sizeof tag, "library_%s", name);
    if (doc->dialect != COLLADA_1_3) {
        put_element(&doc->out, tag, content);
        return;
    }
    put(content, "</library>\n");
    put(&doc->out, "<library type=\"%s\">\n", old_type);
    put_all(&doc->out, content);
}

static void put_source(const document *doc, buffer *out, const char *owner, const char *role,
                       buffer *numbers, int count, int stride) {
    const char *technique = doc->dialect == COLLADA_1_3 ? "technique" : "technique_common";
    put(out, "<source id=\"%s-%s\">\n<float_array id=\"%s-%s-array\" count=\"%d\">", owner, role,
        owner, role, count * stride);
    put_all(out, numbers);
    put(out, "</float_array>\n<%s><accessor source=\"#%s-%s-array\" count=\"%d\" stride=\"%d\">",
        technique, owner, role, count, stride);
    for (int i = 0; i < (stride == 16 ? 1 : stride); i++)
        put(out, "<param name=\"%c\" type=\"%s\" />", (stride == 2 ? "ST" : "XYZ")[i],
            stride == 16 ? "float4x4" : "float");
    put(out, "</accessor></%s>\n</source>\n", technique);
}

static void put_materials(document *doc) {
    buffer images = {0}, links = {0}, materials = {0};
    for (const part *each = doc->shape->parts; each < parts_end(doc->shape); each++) {
        const char *name = part_name(each);
        if (doc->dialect == COLLADA_1_3) {
            put(&images, "<image id=\"%s-image\" source=\"../textures/%s.dds\" />\n", name,
                each->material);
            put(&links,
                "<texture id=\"%s-texture\"><technique profile=\"COMMON\"><input "
                "semantic=\"IMAGE\" source=\"#%s-image\" /></technique></texture>\n",
                name, name);
            put(&materials,
                "<material id=\"%s-material\"><shader><technique profile=\"COMMON\"><pass><input "
                "semantic=\"TEXTURE\" source=\"#%s-texture\" "
                "/></pass></technique></shader></material>\n",
                name, name);
        } else {
            put(&images,
                "<image id=\"%s-image\"><init_from>../textures/%s.dds</init_from></image>\n", name,
                each->material);
            put(&links,
                "<effect id=\"%s-effect\"><profile_COMMON><technique "
                "sid=\"common\"><lambert><diffuse><texture texture=\"%s-image\" texcoord=\"uv\" "
                "/></diffuse></lambert></technique></profile_COMMON></effect>\n",
                name, name);
            put(&materials,
                "<material id=\"%s-material\"><instance_effect url=\"#%s-effect\" /></material>\n",
                name, name);
        }
    }
    put_library(doc, "images", "IMAGE", &images);
    put_library(doc, "effects", "TEXTURE", &links);
    put_library(doc, "materials", "MATERIAL", &materials);
}

static void put_vector(const document *doc, buffer *out, vec v) {
    vec stored = doc->dialect == COLLADA_Z_UP ? VEC(-v.x, v.z, v.y) : v;
    put(out, "%.4f %.4f %.4f ", XYZ(stored));
}

static void put_geometry(const document *doc, buffer *out, const part *shape) {
    const char *name = part_name(shape);
    buffer positions = {0}, normals = {0}, uvs = {0};
    for (const vertex *at = shape->vertices; at < shape->vertices + shape->vertex_count; at++) {
        put_vector(doc, &positions, at->position);
        put_vector(doc, &normals, at->normal);
        put(&uvs, "%.4f %.4f ", at->u, 1 - at->v);
    }
    put(out, "<geometry id=\"%s-mesh\"><mesh>\n", name);
    put_source(doc, out, name, "positions", &positions, shape->vertex_count, 3);
    put_source(doc, out, name, "normals", &normals, shape->vertex_count, 3);
    put_source(doc, out, name, "uvs", &uvs, shape->vertex_count, 2);
    put(out,
        "<vertices id=\"%s-vertices\">\n<input semantic=\"POSITION\" source=\"#%s-positions\" />\n"
        "<input semantic=\"NORMAL\" source=\"#%s-normals\" />\n<input semantic=\"TEXCOORD\" "
        "source=\"#%s-uvs\" />\n</vertices>\n",
        name, name, name, name);
    bool is_old = doc->dialect == COLLADA_1_3;
    put(out,
        "<triangles count=\"%d\" material=\"%s%s-material\">\n<input semantic=\"VERTEX\" "
        "source=\"#%s-vertices\" %s=\"0\" />\n<p>",
        shape->triangle_count, is_old ? "#" : "", name, name, is_old ? "idx" : "offset");
    for (int i = 0; i < shape->triangle_count; i++)
        put(out, "%d %d %d ", shape->triangles[i][0], shape->triangles[i][1],
            shape->triangles[i][2]);
    put(out, "</p>\n</triangles>\n</mesh></geometry>\n");
}

/* Each vertex is shared between the two bones nearest to its height. */
static void put_skin(const document *doc, buffer *out, const part *shape) {
    const char *name = part_name(shape);
    int bone_count = doc->bones->count;
    buffer poses = {0}, weights = {0}, counts = {0}, pairs = {0};
    put(out,
        "<controller id=\"%s-skin\"><skin source=\"#%s-mesh\">\n<source "
        "id=\"%s-joints\"><Name_array count=\"%d\">",
        name, name, name, bone_count);
    for (int bone = 0; bone < bone_count; bone++) {
        put(out, "bone%d ", bone);
        put(&poses, "1 0 0 0 0 1 0 %g 0 0 1 0 0 0 0 1 ", bone * doc->bones->spacing);
    }
    put(out, "</Name_array></source>\n");
    for (int i = 0; i < shape->vertex_count; i++) {
        double along = fmax(-shape->vertices[i].position.y / doc->bones->spacing - 0.5, 0);
        int upper = (int)fmin(along, bone_count - 2);
        put(&weights, "%.3f %.3f ", 1 - saturate(along - upper), saturate(along - upper));
        put(&counts, "2 ");
        put(&pairs, "%d %d %d %d ", upper, 2 * i, upper + 1, 2 * i + 1);
    }
    put_source(doc, out, name, "poses", &poses, bone_count, 16);
    put_source(doc, out, name, "weights", &weights, 2 * shape->vertex_count, 1);
    put(out,
        "<joints>\n<input semantic=\"JOINT\" source=\"#%s-joints\" />\n<input "
        "semantic=\"INV_BIND_MATRIX\" source=\"#%s-poses\" />\n</joints>\n",
        name, name);
    put(out,
        "<vertex_weights count=\"%d\">\n<input semantic=\"JOINT\" source=\"#%s-joints\" "
        "offset=\"0\" />\n<input semantic=\"WEIGHT\" source=\"#%s-weights\" offset=\"1\" />\n",
        shape->vertex_count, name, name);
    put_element(out, "vcount", &counts);
    put_element(out, "v", &pairs);
    put(out, "</vertex_weights>\n</skin></controller>\n");
}

/* A wave that travels down the chain. */
static void put_sway(const document *doc, buffer *out, int bone) {
    char name[32];
    snprintf(name, sizeof name, "bone%d", bone);
    buffer times = {0}, angles = {0};
    for (int key = 0; key <= SWAY_KEYS; key++) {
        put(&times, "%g ", doc->bones->seconds * key / SWAY_KEYS);
        put(&angles, "%.3f ",
            doc->bones->degrees * (bone ? 1 : 0.4) * sin(2 * PI * key / SWAY_KEYS - 1.1 * bone));
    }
    put(out, "<animation>\n");
    put_source(doc, out, name, "times", &times, SWAY_KEYS + 1, 1);
    put_source(doc, out, name, "angles", &angles, SWAY_KEYS + 1, 1);
    put(out,
        "<sampler id=\"%s-sway\">\n<input semantic=\"INPUT\" source=\"#%s-times\" />\n<input "
        "semantic=\"OUTPUT\" source=\"#%s-angles\" />\n</sampler>\n"
        "<channel source=\"#%s-sway\" target=\"%s/sway.ANGLE\" />\n</animation>\n",
        name, name, name, name, name);
}

static void put_rig(document *doc, buffer *nodes) {
    buffer skins = {0}, animations = {0};
    for (const part *each = doc->shape->parts; each < parts_end(doc->shape); each++)
        put_skin(doc, &skins, each);
    for (int bone = 0; bone < doc->bones->count; bone++) {
        put_sway(doc, &animations, bone);
        put(nodes,
            "<node id=\"bone%d\" sid=\"bone%d\" name=\"bone%d\" type=\"JOINT\">\n<translate>0 %g "
            "0</translate><rotate sid=\"sway\">1 0 0 0</rotate>\n",
            bone, bone, bone, bone ? -doc->bones->spacing : 0);
    }
    for (int bone = 0; bone < doc->bones->count; bone++)
        put(nodes, "</node>\n");
    put_element(&doc->out, "library_controllers", &skins);
    put_element(&doc->out, "library_animations", &animations);
}

static void save_document(document *doc) {
    bool is_old = doc->dialect == COLLADA_1_3;
    put(&doc->out,
        "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<COLLADA "
        "xmlns=\"http://www.collada.org/2005/%sCOLLADASchema\" "
        "version=\"%s\">\n<asset><up_axis>%c_UP</up_axis></asset>\n",
        is_old ? "" : "11/", is_old ? "1.3.1" : "1.4.1", doc->dialect == COLLADA_Z_UP ? 'Z' : 'Y');
    put_materials(doc);
    buffer geometries = {0}, nodes = {0};
    for (const part *each = doc->shape->parts; each < parts_end(doc->shape); each++) {
        const char *name = part_name(each);
        put_geometry(doc, &geometries, each);
        put(&nodes, "<node id=\"%s\" name=\"%s\"><%s url=\"#%s-%s\" /></node>\n", name, name,
            is_old       ? "instance"
            : doc->bones ? "instance_controller"
                         : "instance_geometry",
            name, doc->bones ? "skin" : "mesh");
    }
    put_library(doc, "geometries", "GEOMETRY", &geometries);
    if (doc->bones)
        put_rig(doc, &nodes);
    if (is_old) {
        put_element(&doc->out, "scene", &nodes);
    } else {
        put(&doc->out, "<library_visual_scenes><visual_scene id=\"scene\">\n");
        put_all(&doc->out, &nodes);
        put(&doc->out, "</visual_scene></library_visual_scenes>\n<scene><instance_visual_scene "
                       "url=\"#scene\" /></scene>\n");
    }
    put(&doc->out, "</COLLADA>\n");
    save(&doc->out, "models/%s.dae", doc->shape->name);
}

void save_collada(model *shape, collada_dialect dialect) {
    save_document(&(document){.shape = shape, .dialect = dialect});
    free_model(shape);
}

void save_skinned_collada(model *shape, const bone_chain *bones) {
    save_document(&(document){.shape = shape, .bones = bones});
    free_model(shape);
}
