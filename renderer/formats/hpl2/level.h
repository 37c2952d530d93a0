// What the parts of the map loader share.
//
// A fault in an asset is a warning and costs only that asset. What ends the load (memory, a limit,
// the user) sets `failed`; from then on the functions here do no harm and give null.
#ifndef LANTERN_FORMATS_HPL2_LEVEL_H
#define LANTERN_FORMATS_HPL2_LEVEL_H

#include "formats/hpl2/file_index.h"
#include "formats/hpl2/model.h"
#include "formats/image.h"
#include "formats/loader.h"
#include "formats/xml.h"

enum {
    LN_HPL_MAX_OBJECTS = 400000,  // nodes and instances
    LN_HPL_MAX_PARTICLES = 10000, // in one emitter
    LN_HPL_FRAME_BYTES = 64,      // what finding a frame of a flipbook counts as
};

typedef enum ln_hpl_kind {
    LN_HPL_MAP,
    LN_HPL_SETTINGS,
    LN_HPL_ENTITY,
    LN_HPL_MATERIAL,
    LN_HPL_PARTICLES,
    LN_HPL_MODEL,
    LN_HPL_ANIMATION,
    LN_HPL_IMAGE,
} ln_hpl_kind;

// What a material is drawn on, which decides what stands in for it.
typedef enum ln_hpl_use {
    LN_HPL_ON_SURFACE,
    LN_HPL_ON_DECAL,
    LN_HPL_ON_SPRITE,
} ln_hpl_use;

// A submesh in the scene.
typedef struct ln_hpl_part {
    ln_mesh mesh;
    ln_material material;
} ln_hpl_part;

// One file, read once.
typedef struct ln_hpl_asset {
    struct ln_hpl_level *level;
    const char *path;
    ln_hpl_kind kind;
    size_t size;
    uint32_t outside; // see ln_sources_admit
    bool is_read;
    bool is_usable;
    uint32_t warned; // a bit for each kind of odd value already reported

    ln_xml_document xml;
    const ln_xml_element *root;
    ln_hpl_model model;
    ln_bitmap bitmap;

    // Made from it when first needed.
    ln_image image;
    ln_hpl_part *parts;
    ln_material material;
    ln_material sprite_material;
    bool lacks_diffuse;
} ln_hpl_asset;

// What the game's .cfg files say about the player.
typedef struct ln_hpl_player {
    const char *start; // an area's name, or NULL
    float fov;
    float eye_height;
} ln_hpl_player;

typedef struct ln_hpl_level {
    ln_loader *loader;
    ln_scene *scene;
    ln_hpl_index index;
    ln_hpl_asset *map;
    ln_hpl_player player;

    LN_ARRAY(ln_hpl_asset *) assets;
    ln_string_map asset_numbers; // by kind and path
    ln_string_map composites;    // ids of what several files make up: cubes and flipbooks
    ln_material grey;
    ln_material plain_sprite;
    ln_image glows[2];
    ln_mesh marker;

    uint32_t object_count;
    ln_error refusal; // for the scene's functions to fill; see ln_hpl_made
    bool failed;
} ln_hpl_level;

// ---- level.c

// Notes the result of one of the loader's functions, and returns it.
bool ln_hpl_check(ln_hpl_level *level, bool succeeded);
// The same, for something that can only fail for want of memory.
bool ln_hpl_check_memory(ln_hpl_level *level, bool succeeded);
void *ln_hpl_allocate(ln_hpl_level *level, size_t count, size_t item_size);
LN_PRINTF(3, 4)
void ln_hpl_warn(ln_hpl_asset *file, const ln_xml_element *element, const char *format, ...);
// ln_loader_spend on behalf of a file, which also pays for the look-ups made in it so far.
bool ln_hpl_spend(ln_hpl_asset *file, uint64_t bytes);
// Whether the scene made an object. If it refused, that is a warning about `file`.
bool ln_hpl_made(ln_hpl_asset *file, uint32_t id);
ln_node ln_hpl_create_node(ln_hpl_asset *file, const ln_node_desc *desc);
void ln_hpl_create_instance(ln_hpl_asset *file, const ln_instance_desc *desc);

// ---- game.c

// Indexes the game or custom story around the map, and the extra folders; fills in `player`.
void ln_hpl_find_game(ln_hpl_level *level);

// ---- assets.c

// The path that a reference of that kind means, or NULL.
const char *ln_hpl_locate(const ln_hpl_asset *asker, ln_hpl_kind kind, const char *reference);
// Registers a file without reading it. NULL if it is refused, which has been reported.
ln_hpl_asset *ln_hpl_asset_at(ln_hpl_level *level, ln_hpl_kind kind, const char *path);
// Reads it if need be. NULL if it is broken, which has been reported.
ln_hpl_asset *ln_hpl_open(ln_hpl_level *level, ln_hpl_kind kind, const char *path);
// NULL if the reference is empty, or the file missing or broken, which has been reported.
ln_hpl_asset *ln_hpl_need(ln_hpl_asset *asker, ln_hpl_kind kind, const char *reference);
// Fills `xml` and `root`.
bool ln_hpl_parse_xml(ln_hpl_asset *asset, ln_bytes file, ln_error *error);
// Reads what the map refers to, and what that refers to, on worker threads.
void ln_hpl_read_ahead(ln_hpl_level *level);
void ln_hpl_free_assets(ln_hpl_level *level);

// ---- texture.c

typedef struct ln_hpl_image_request {
    const char *reference;
    bool cube;
    const char *animation; // Loop or Oscillate; anything else, or NULL, is still
    float frame_seconds;
} ln_hpl_image_request;

ln_image ln_hpl_image(ln_hpl_asset *asker, const ln_hpl_image_request *request);
// "name.ext" as "name01.ext".
bool ln_hpl_numbered(const char *reference, uint32_t number, char result[LN_MAX_PATH]);
// A soft disc: white fading to black, or to transparent white.
ln_image ln_hpl_glow(ln_hpl_level *level, bool fades_to_black);

// ---- material.c

// Null if nothing should be drawn.
ln_material ln_hpl_material(ln_hpl_asset *asker, const char *reference, ln_hpl_use use);
ln_material ln_hpl_grey_material(ln_hpl_level *level);
// The slot for a child of <TextureUnits>, or LN_TEXTURE_SLOT_COUNT if its material doesn't use it.
ln_texture_slot ln_hpl_unit_slot(const ln_xml_element *unit, uint32_t material_type);
uint32_t ln_hpl_material_type(const ln_xml_element *root);

// ---- attachments.c and particles.c

// Where lights, billboards and particle systems go: into the map, or onto one entity.
typedef struct ln_hpl_mount {
    ln_node parent;
    ln_vec3 spread; // scales their positions
    ln_lamp lamp;
    bool lights_only;
} ln_hpl_mount;

// Places those among the children of <Entities>. `lights` receives the lights' ids by name.
void ln_hpl_place_attachments(ln_hpl_asset *file, const ln_xml_element *list,
                              const ln_hpl_mount *mount, ln_string_map *lights);
void ln_hpl_place_particles(ln_hpl_asset *file, const ln_xml_element *element, ln_node node,
                            ln_lamp lamp);
ln_image ln_hpl_default_falloff(ln_hpl_level *level);

// ---- mesh.c, entity.c, primitives.c and player.c

// A small cube where a mesh or an entity is missing.
void ln_hpl_place_marker(ln_hpl_level *level, ln_node node, ln_lamp lamp);
// Where the mesh's own nodes put a submesh, below `parent`.
ln_node ln_hpl_submesh_node(ln_hpl_asset *model, uint32_t submesh, ln_node parent);
// `instance` gives all but the node, the mesh and the material.
void ln_hpl_place_part(ln_hpl_asset *model, uint32_t submesh, ln_node node,
                       ln_instance_desc instance);
// Draws the submeshes below instance.node, where the mesh's own nodes put them.
void ln_hpl_place_rigid(ln_hpl_asset *model, ln_instance_desc instance);
// The same, with the nodes or bones looping through the animation of `source`.
void ln_hpl_place_animated(ln_hpl_asset *model, ln_instance_desc instance, ln_hpl_asset *source,
                           float speed);

void ln_hpl_place_entity(ln_hpl_level *level, const ln_xml_element *element, const char *reference,
                         const ln_string_map *map_lights);
void ln_hpl_place_plane(ln_hpl_level *level, const ln_xml_element *element);
void ln_hpl_place_decal(ln_hpl_level *level, const ln_xml_element *element, const char *material);
void ln_hpl_place_player(ln_hpl_level *level, const ln_xml_element *entities);

#endif
