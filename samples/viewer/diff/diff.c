/* `lantern diff`: draws each case on each backend, or loads its pictures. */
#include <stdlib.h>
#include <string.h>

#include <os/folder.h>
#include <os/text.h>

#include "commands/commands.h"
#include "frames.h"
#include "list.h"
#include "results.h"

typedef struct diff_run {
    const options *given;
    char backend_list[PATH_CAPACITY];
    const char *backends[MOST_BACKENDS];
    gpu gpus[MOST_BACKENDS];
    gallery *galleries[MOST_BACKENDS]; /* made by the first case that is a sample */
    size_t backend_count;
    size_t drawers[MOST_BACKENDS], drawer_count; /* the backends that can draw the case at hand */
    stage stage;
    const options *staged; /* what it was loaded with */
    diff_results results;
} diff_run;

static status choose_backends(diff_run *run) {
    const char *list = run->given->backends ? run->given->backends : run->given->backend;
    if (!list) {
        const char *name;
        for (uint32_t i = 0; (name = rhi_builtin_backend(i)) != NULL; i++)
            if (strcmp(name, "null") != 0)
                run->backends[run->backend_count++] = name;
        return STATUS_OK;
    }
    TRY(format_path(run->backend_list, "%s", list));
    for (char *name = strtok(run->backend_list, ","); name; name = strtok(NULL, ",")) {
        if (run->backend_count == MOST_BACKENDS)
            return fail(STATUS_BAD_INPUT, "--backends takes at most %d", MOST_BACKENDS);
        run->backends[run->backend_count++] = name;
    }
    return STATUS_OK;
}

static bool same_text(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool same_stage(const options *a, const options *b) {
    bool same = same_text(a->operands[0], b->operands[0]) &&
                same_text(a->environment, b->environment) &&
                same_text(a->materials, b->materials) && a->asset_count == b->asset_count;
    for (uint32_t i = 0; same && i < a->asset_count; i++)
        same = same_text(a->assets[i], b->assets[i]);
    return same;
}

/* Neighbouring cases of one scene share its load and its renderers. */
static status set_stage(diff_run *run, const options *wanted) {
    if (run->staged && same_stage(run->staged, wanted))
        return STATUS_OK;
    for (size_t i = 0; i < run->backend_count; i++)
        gpu_show(&run->gpus[i], NULL);
    stage_destroy(&run->stage);
    TRY(stage_load(&run->stage, wanted));
    run->staged = wanted;
    stage_print_problems(&run->stage);
    for (size_t i = 0; i < run->backend_count; i++)
        TRY(gpu_show(&run->gpus[i], run->stage.scene));
    return STATUS_OK;
}

static status accept_reference(const picture *image, const char *path) {
    if (!rhi_folder_make_parents(path))
        return fail_to_write(path);
    TRY(declare_output(path));
    TRY(picture_save(image, path));
    rhi_print(stderr, "lantern: accepted %s\n", path);
    return STATUS_OK;
}

static status load_reference(const diff_case *wanted, named_picture *reference) {
    reference->name = "reference";
    if (picture_load(&reference->picture, wanted->reference) != STATUS_OK)
        return fail(STATUS_BAD_INPUT, "%s: store a new reference with --accept", wanted->name);
    /* As `lantern render` writes them. */
    reference->lacks_alpha = !reference->picture.stores_alpha;
    return STATUS_OK;
}

static status draw_case(diff_run *run, const diff_case *wanted, named_picture *pictures) {
    const options *asked = &wanted->options;
    status result = asked->sample ? STATUS_OK : set_stage(run, asked);
    for (size_t i = 0; i < run->drawer_count && result == STATUS_OK; i++) {
        size_t drawer = run->drawers[i];
        pictures[i].name = run->backends[drawer];
        result = take_last_frame(&run->gpus[drawer], &run->galleries[drawer], &run->stage, asked,
                                 &pictures[i].picture);
        pictures[i].picture.stores_alpha = true;
    }
    return result != STATUS_OK && run->given->list
               ? fail(result, "%s: this case cannot be drawn", wanted->name)
               : result;
}

/* Marks the blank pictures. Returns why there is nothing to compare, or null. */
static const char *find_blanks(const diff_run *run, named_picture *pictures, size_t count,
                               char problem[PATH_CAPACITY]) {
    const char *found = NULL;
    for (size_t i = 0; i < count; i++) {
        bool is_null = i < run->drawer_count &&
                       rhi_device_get_info(run->gpus[run->drawers[i]].device)->adapter.type ==
                           RHI_ADAPTER_NULL;
        pictures[i].is_blank = is_null || picture_is_blank(&pictures[i].picture);
        if (pictures[i].is_blank && !found) {
            snprintf(problem, PATH_CAPACITY, "nothing %s: the picture from %.1000s is blank (%s)",
                     run->given->accept ? "was compared or accepted" : "was compared",
                     pictures[i].name,
                     is_null ? "that backend draws nothing" : "all of it is one colour");
            found = problem;
        }
    }
    return found;
}

/* Leaves out, and names, the backends that lack what a sample needs. */
static status choose_drawers(diff_run *run, const diff_case *wanted) {
    size_t index = SIZE_MAX;
    if (wanted->options.sample)
        TRY(sample_find(wanted->options.sample, &index));
    const sample *shown = sample_at(index);
    run->drawer_count = 0;
    for (size_t i = 0; i < run->backend_count; i++) {
        const char *lack = sample_lack(shown, run->gpus[i].device);
        if (!lack)
            run->drawers[run->drawer_count++] = i;
        else
            rhi_print(stderr, "lantern: %s: %s is left out, since it lacks %s on this device\n",
                      wanted->name, run->backends[i], lack);
    }
    return STATUS_OK;
}

static status compare_case(diff_run *run, const diff_case *wanted, named_picture *pictures) {
    size_t count = run->backend_count;
    if (count + (wanted->reference != NULL) < 2 || !count)
        return fail(STATUS_BAD_INPUT,
                    "%s: one picture has nothing to be compared with; name two "
                    "backends, as in --backends vulkan,console",
                    wanted->name);
    if (wanted->options.sample && wanted->options.operands[0])
        return fail(STATUS_BAD_INPUT, "%s: name a scene or a sample, not both", wanted->name);
    TRY(choose_drawers(run, wanted));
    count = run->drawer_count;
    if (count + (wanted->reference != NULL) < 2) {
        diff_results_skip(&run->results, wanted->name);
        return STATUS_OK;
    }
    if (wanted->reference && !run->given->accept)
        TRY(load_reference(wanted, &pictures[count++]));
    TRY(draw_case(run, wanted, pictures));

    char problem[PATH_CAPACITY];
    compared_case taken = {.name = wanted->name,
                           .pictures = pictures,
                           .picture_count = count,
                           .problem = find_blanks(run, pictures, count, problem)};
    if (!wanted->options.sample) {
        taken.missing = run->stage.report->missing;
        taken.missing_count = run->stage.report->missing_count;
    }
    /* A picture that is blank, or that the backends disagree on, is never accepted. */
    TRY(diff_results_add(&run->results, &taken));
    if (wanted->reference && run->given->accept)
        return accept_reference(&pictures[0].picture, wanted->reference);
    return STATUS_OK;
}

/* Before the first case writes anything. */
static status declare_case(const diff_run *run, const diff_case *wanted) {
    TRY(declare_input(wanted->options.operands[0]));
    TRY(declare_input(wanted->options.environment));
    TRY(declare_input(wanted->options.materials));
    return run->given->accept ? STATUS_OK : declare_input(wanted->reference);
}

static status compare_cases(diff_run *run, const diff_case *cases, size_t count) {
    for (size_t i = 0; i < count; i++)
        TRY(declare_case(run, &cases[i]));
    TRY(choose_backends(run));
    status result = STATUS_OK;
    for (size_t i = 0; i < run->backend_count && result == STATUS_OK; i++)
        result = gpu_open(&run->gpus[i], run->given, run->backends[i]);
    for (size_t i = 0; i < count && result == STATUS_OK; i++) {
        named_picture pictures[MOST_PICTURES] = {{0}};
        result = compare_case(run, &cases[i], pictures);
        for (size_t j = 0; j < MOST_PICTURES; j++)
            picture_destroy(&pictures[j].picture);
        if (result == STATUS_FAILED)
            result = STATUS_OK;
    }
    for (size_t i = 0; i < run->backend_count; i++) {
        gallery_destroy(run->galleries[i]);
        result = gpu_close(&run->gpus[i], result);
    }
    stage_destroy(&run->stage);
    return result;
}

static status compare_files(diff_run *run) {
    const char *const *paths = run->given->operands;
    named_picture pictures[] = {{.name = paths[0]}, {.name = paths[1]}};
    status result = picture_load(&pictures[0].picture, paths[0]);
    if (result == STATUS_OK)
        result = picture_load(&pictures[1].picture, paths[1]);
    if (result == STATUS_OK) {
        /* A file of one colour is a fair thing to compare another with, unless that is blank too.
         */
        bool are_blank =
            picture_is_blank(&pictures[0].picture) && picture_is_blank(&pictures[1].picture);
        pictures[0].is_blank = pictures[1].is_blank = are_blank;
        const char *problem = "nothing was compared: both pictures are blank (each is one colour)";
        result = diff_results_add(&run->results,
                                  &(compared_case){.name = "files",
                                                   .pictures = pictures,
                                                   .picture_count = COUNT_OF(pictures),
                                                   .problem = are_blank ? problem : NULL});
    }
    picture_destroy(&pictures[0].picture);
    picture_destroy(&pictures[1].picture);
    return result;
}

static status compare_what_is_asked(diff_run *run) {
    const options *given = run->given;
    if (given->operands[1])
        return compare_files(run);
    if (!given->list) {
        const char *path = given->operands[0] ? given->operands[0]
                           : given->sample    ? given->sample
                                              : "demo";
        const char *slash = strrchr(path, '/');
        return compare_cases(run, &(diff_case){slash ? slash + 1 : path, NULL, *given}, 1);
    }
    diff_list list;
    status result = diff_list_read(&list, given);
    if (result == STATUS_OK)
        result = compare_cases(run, list.cases, list.count);
    diff_list_destroy(&list);
    return result;
}

status command_diff(const options *given) {
    if (given->list && given->operands[0])
        return fail(STATUS_BAD_INPUT, "diff takes a scene or --list, not both");
    if (!given->list && (given->accept || given->root))
        return fail(STATUS_BAD_INPUT, "--accept and --root go with --list");
    diff_run *run = calloc(1, sizeof *run);
    if (!run)
        return fail(STATUS_BAD_INPUT, "out of memory");
    run->given = given;
    status result = diff_results_open(&run->results, given);
    if (result == STATUS_OK)
        result = diff_results_close(&run->results, compare_what_is_asked(run));
    free(run);
    return result;
}
