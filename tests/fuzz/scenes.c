// Targets that end in a scene, which is then played, and drawn with validation.
#include "fuzz.h"

#include "formats/hpl2/model.h"
#include "formats/loader.h"
#include "formats/script/script.h"

#include <lantern/renderer.h>

#include <string.h>

static void refuse_misuse(void *user, const rhi_message *message) {
    (void)user;
    // A material's own shader, and the size of an image, are the file's business.
    if (message->severity != RHI_SEVERITY_ERROR || message->id == RHI_MESSAGE_BAD_SHADER_PACKAGE ||
        message->id == RHI_MESSAGE_OUT_OF_MEMORY)
        return;
    puts(message->text);
    fflush(stdout);
    abort();
}

static void draw(ln_scene *scene, size_t choice) {
    enum {
        SIDE = 16
    };
    rhi_device *device = NULL;
    rhi_device_create(
        &(rhi_device_desc){.backend = "null", .validate = true, .messages = {refuse_misuse, NULL}},
        &device);
    ln_renderer *renderer =
        ln_renderer_create(&(ln_renderer_desc){.device = device, .scene = scene}, NULL);
    REQUIRE(renderer);
    uint8_t pixels[SIDE * SIDE * 4];
    ln_draw_desc desc = {
        .moment = {.time = 1.3, .view.position = {0, 1, 6}},
        .settings.pipeline = choice % 2 ? LN_PIPELINE_DEFERRED : LN_PIPELINE_FORWARD,
    };
    ln_renderer_draw_to_memory(renderer, &desc, SIDE, SIDE, pixels, NULL);
    ln_renderer_destroy(renderer);
    rhi_device_destroy(device);
}

static void check_meshes(const ln_scene *scene) {
    for (ln_mesh id = {0}; (id = ln_mesh_next(scene, id)).id;) {
        const ln_mesh_desc *mesh = ln_mesh_get(scene, id);
        for (uint32_t i = 0; i < mesh->index_count; i++)
            REQUIRE(mesh->indices[i] < mesh->vertex_count);
    }
}

static void load(const char *path, ln_bytes file, fuzz_input input) {
    ln_scene *scene = ln_scene_create(NULL);
    REQUIRE(scene);
    ln_error error = {0};
    ln_load_report *report =
        ln_load_bytes(scene, &(ln_load_desc){.path = path, .thread_count = 1}, file, &error);
    if (report) {
        ln_clip_play(scene, report->first_clip, NULL);
        ln_scene_evaluate(scene, &(ln_moment){.time = 0.7, .view.position.z = 9}, NULL);
        ln_scene_exact_bounds(scene);
        check_meshes(scene);
        if (input.thorough)
            draw(scene, input.file.size);
    } else {
        REQUIRE(error.code != LN_OK && strstr(error.message, path));
        REQUIRE(ln_scene_count(scene).nodes == 0);
    }
    ln_load_report_destroy(report);
    ln_scene_destroy(scene);
}

void fuzz_scene(fuzz_input input) {
    load(input.name, input.file, input);
}

#define MAP(contents) "<Level><MapData><MapContents>" contents "</MapContents></MapData></Level>"
#define ENTITIES(contents) MAP("<Entities>" contents "</Entities>")

// The least that makes a loader read a file of each kind, in each of its uses.
static const char *scene_that_uses(const char *extension) {
    static const char *const scenes[][2] = {
        {"ent", ENTITIES("<PointLight Name='room'/><Entity Filename='fuzz.ent' Scale='1 2 3'>"
                         "<UserVariables><Var Name='ConnectedLight' Value='room'/></UserVariables>"
                         "</Entity>")},
        {"mat", MAP("<Primitives><Plane Material='fuzz.mat' EndCorner='1 0 1'/></Primitives>"
                    "<Entities><Billboard MaterialFile='fuzz' BillboardSize='1 1'/></Entities>")},
        {"ps", ENTITIES("<ParticleSystem File='fuzz.ps'/>")},
        {"cfg", ENTITIES("<Billboard MaterialFile='flame'/><Area AreaType='PlayerStart'/>")},
        {"dae", ENTITIES("<Entity Filename='fuzz_dae.ent'/>")},
        {"msh", ENTITIES("<Entity Filename='fuzz_msh.ent'/>")},
        {"anm", ENTITIES("<Entity Filename='fuzz_anm.ent'/>")},
        {"mtl", "mtllib fuzz.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n"},
    };
    size_t i = 0;
    while (strcmp(scenes[i][0], extension) != 0)
        i++;
    return scenes[i][1];
}

void fuzz_companion(fuzz_input input) {
    remove(input.name); // some file systems flush a file that is cut short and written again
    FILE *file = fopen(input.name, "wb");
    REQUIRE(file && fwrite(input.file.data, 1, input.file.size, file) == input.file.size);
    REQUIRE(fclose(file) == 0);
    char text[512];
    int length = snprintf(text, sizeof text, "%s", scene_that_uses(ln_path_extension(input.name)));
    load(text[0] == '<' ? "custom_stories/story/maps/fuzz.map" : "fuzz.obj",
         (ln_bytes){(uint8_t *)text, (size_t)length}, input);
}

static void check_submesh(const ln_hpl_model *model, const ln_hpl_submesh *submesh) {
    for (uint32_t i = 0; i < submesh->index_count; i++)
        REQUIRE(submesh->indices[i] < submesh->vertex_count);
    for (uint32_t i = 0; submesh->joints && i < 4 * submesh->vertex_count; i++)
        REQUIRE(!(submesh->weights[i / 4][i % 4] > 0) ||
                submesh->joints[i / 4][i % 4] < model->nodes.count);
}

// The reader alone is far quicker than a map, so only what it accepts goes into one.
static void read_game_mesh(bool (*read)(const void *, size_t, ln_hpl_model *, ln_error *),
                           fuzz_input input) {
    ln_hpl_model model = {0};
    bool is_read = read(input.file.data, input.file.size, &model, NULL);
    for (uint32_t i = 0; is_read && i < model.submeshes.count; i++)
        check_submesh(&model, &model.submeshes.items[i]);
    is_read &= model.submeshes.count || model.animation.tracks.count;
    ln_hpl_model_free(&model);
    if (is_read)
        fuzz_companion(input);
}

void fuzz_game_mesh(fuzz_input input) {
    if (strcmp(ln_path_extension(input.name), "dae") == 0) {
        read_game_mesh(ln_hpl_read_dae, input);
        return;
    }
    read_game_mesh(ln_hpl_read_msh, input);
    input.name = "assets/fuzz_keys.anm";
    read_game_mesh(ln_hpl_read_anm, input);
}

static void show_material(ln_scene *scene, ln_material material) {
    static const ln_vec3 corners[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};
    ln_mesh mesh =
        ln_mesh_create(scene, &(ln_mesh_desc){.vertex_count = 3, .positions = corners}, NULL);
    ln_instance_create(scene, &(ln_instance_desc){.mesh = mesh, .material = material}, NULL);
}

// A script is applied twice, as on a reload. A refusal must leave the scene as it was.
void fuzz_script(fuzz_input input) {
    ln_script_source source = {.path = input.name, .file = input.file};
    ln_scene *scene = ln_scene_create(NULL);
    REQUIRE(scene);
    ln_material brass = ln_material_create(scene, &(ln_material_desc){.name = "brass"}, NULL);
    ln_error error = {0};
    ln_script_report *report = ln_load_script(scene, &source, &error);
    if (report) {
        ln_script_report_destroy(ln_load_script(scene, &source, NULL));
        for (uint32_t i = 0; input.thorough && i < report->material_count; i++)
            show_material(scene, report->materials[i]);
        if (input.thorough)
            draw(scene, input.file.size);
    } else {
        ln_scene_counts counts = ln_scene_count(scene);
        REQUIRE(error.code != LN_OK && counts.materials == 1 && counts.images == 0);
        REQUIRE(ln_material_get(scene, brass)->roughness == 1);
    }
    ln_script_report_destroy(report);
    ln_scene_destroy(scene);
}
