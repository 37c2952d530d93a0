// Scores default settings against path-traced pictures from the Khronos glTF Render Fidelity
// comparison, which must come out closer than Filament and the Khronos sample viewer.
// `test_fidelity N` draws N times as large and scales down, as the references were at 3.
#include <lantern/load.h>
#include <lantern/renderer.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SIDE = 512,
    SKIPPED = 77
};

typedef struct scenario {
    char name[64], model[128], environment[64], reference[128];
    ln_vec3 eye, target;
    float fov, filament, sample_viewer;
} scenario;

// The scores that docs/renderer.md gives, and the gap that it calls noise.
static const struct {
    const char *name;
    double scores[2]; // by ln_pipeline
} PUBLISHED[] = {
    {"MetalRoughSpheresNoTextures", {27.47, 27.29}},
    {"Suzanne", {15.09, 15.16}},
    {"Fox", {7.26, 7.25}},
};
static const double NOISE = 1;

typedef struct fixture {
    char folder[1024];
    ln_scene *scene;
    ln_renderer *renderer;
    uint32_t scale;
    uint8_t *pixels;
} fixture;

static ln_error error;

static void require(bool success) {
    if (!success) {
        fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

static ln_image load_image(const fixture *f, const char *folder, const char *name) {
    char path[2048];
    snprintf(path, sizeof path, "%s/%s/%s", f->folder, folder, name);
    ln_image image = ln_load_image(f->scene, path, &error);
    require(image.id);
    return image;
}

static const uint8_t *load_picture(const fixture *f, const char *folder, const char *name) {
    const ln_image_desc *desc = ln_image_get(f->scene, load_image(f, folder, name));
    require(desc->size == (size_t)SIDE * SIDE * 4);
    return desc->pixels;
}

static double rmse(const fixture *f, const uint8_t *reference, const uint8_t *mask) {
    double sum = 0, count = 0;
    for (uint32_t i = 0; i < SIDE * SIDE * 4; i++) {
        uint32_t channel = i % 4, x = i / 4 % SIDE * f->scale, y = i / 4 / SIDE * f->scale;
        if (channel == 3 || mask[i - channel] < 128)
            continue;
        double ours = 0;
        for (uint32_t row = y; row < y + f->scale; row++) {
            for (uint32_t column = x; column < x + f->scale; column++)
                ours += f->pixels[(row * SIDE * f->scale + column) * 4 + channel];
        }
        sum += pow(ours / (f->scale * f->scale) - reference[i], 2);
        count++;
    }
    return sqrt(sum / count);
}

static bool scores_as_published(const fixture *f, const scenario *s) {
    char path[2048];
    snprintf(path, sizeof path, "%s/%s", f->folder, s->model);
    ln_load_report *report = ln_load(f->scene, &(ln_load_desc){.path = path}, &error);
    require(report);
    ln_image environment = load_image(f, ".", s->environment);
    ln_scene_set_environment(f->scene, &(ln_environment){.light = environment, .sky = environment},
                             NULL);
    ln_draw_desc draw = {.moment.view = ln_view_look_at(s->eye, s->target),
                         .settings.tonemap = LN_TONEMAP_ACES};
    draw.moment.view.lens.fov = s->fov * 3.14159265F / 180;

    bool holds = true;
    for (; draw.settings.pipeline <= LN_PIPELINE_DEFERRED; draw.settings.pipeline++) {
        require(ln_renderer_draw_to_memory(f->renderer, &draw, SIDE * f->scale, SIDE * f->scale,
                                           f->pixels, &error));
        double score =
            rmse(f, load_picture(f, ".", s->reference), load_picture(f, s->name, "mask.png"));
        printf("%-28s %-8s %5.2f  (Filament %5.2f, sample viewer %5.2f)\n", s->name,
               draw.settings.pipeline ? "deferred" : "forward", score, s->filament,
               s->sample_viewer);
        holds = holds && score < fminf(s->filament, s->sample_viewer);
        for (size_t i = 0; i < sizeof PUBLISHED / sizeof *PUBLISHED; i++)
            if (strcmp(s->name, PUBLISHED[i].name) == 0)
                holds = holds && score < PUBLISHED[i].scores[draw.settings.pipeline] + NOISE;
    }
    ln_node_destroy(f->scene, report->root);
    ln_load_report_destroy(report);
    return holds;
}

int main(int argc, char **argv) {
    const char *data = getenv("LANTERN_TEST_DATA");
    if (!data)
        return SKIPPED;
    fixture f = {.scale = argc > 1 ? (uint32_t)atoi(argv[1]) : 1};
    char path[2048];
    snprintf(f.folder, sizeof f.folder, "%s/models/fidelity", data);
    snprintf(path, sizeof path, "%s/scenarios.tsv", f.folder);
    FILE *table = fopen(path, "r");
    rhi_device *device;
    if (!table || f.scale < 1 || f.scale > 4 ||
        rhi_device_create(&(rhi_device_desc){0}, &device) != RHI_OK) {
        fprintf(stderr, "needs %s, a device, and a scale from 1 to 4\n", path);
        return EXIT_FAILURE;
    }
    f.scene = ln_scene_create(&error);
    f.renderer =
        ln_renderer_create(&(ln_renderer_desc){.device = device, .scene = f.scene}, &error);
    f.pixels = malloc((size_t)SIDE * SIDE * 4 * f.scale * f.scale);
    require(f.renderer && f.pixels);

    int scored = 0, lost = 0;
    for (char line[1024]; fgets(line, sizeof line, table);) {
        scenario s;
        if (sscanf(line,
                   "%63s %127s %63s %*d %*d %f %f,%f,%f %f,%f,%f %*s %*s %*s %*s %127s %*d %f %f",
                   s.name, s.model, s.environment, &s.fov, &s.eye.x, &s.eye.y, &s.eye.z,
                   &s.target.x, &s.target.y, &s.target.z, s.reference, &s.filament,
                   &s.sample_viewer) == 13) {
            scored++;
            lost += !scores_as_published(&f, &s);
        }
    }
    fclose(table);
    free(f.pixels);
    ln_renderer_destroy(f.renderer);
    ln_scene_destroy(f.scene);
    rhi_device_destroy(device);
    return scored > 0 && lost == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
