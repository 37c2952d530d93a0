#include "conform.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <os/text.h>

#include "cases/stages.h"
#include "runner.h"

#define STAGE_ADDRESS(name) &name##_stage,
static const kit_stage *const stages[] = {CONFORM_STAGES(STAGE_ADDRESS)};

static bool is_wanted(const run_options *options, const char *name) {
    for (uint32_t i = 0; i < options->filter_count; i++)
        if (strstr(name, options->filters[i]))
            return true;
    return options->filter_count == 0;
}

static run_plan make_plan(const run_options *options) {
    size_t total = 0;
    for (size_t i = 0; i < COUNT_OF(stages); i++)
        total += stages[i]->count;
    run_plan plan = {.cases = calloc(total, sizeof *plan.cases)};
    for (size_t i = 0; plan.cases && i < COUNT_OF(stages); i++) {
        for (uint32_t j = 0; j < stages[i]->count; j++) {
            planned_case next = {.stage = stages[i], .what = &stages[i]->cases[j]};
            snprintf(next.name, sizeof next.name, "%s/%s", next.stage->name, next.what->name);
            if (is_wanted(options, next.name))
                plan.cases[plan.count++] = next;
        }
    }
    return plan;
}

static void print_json(const cJSON *value) {
    char *text = cJSON_Print(value);
    if (text)
        rhi_print_json(stdout, text);
    cJSON_free(text);
}

static int list_cases(const run_options *options, const run_plan *plan) {
    cJSON *listing = cJSON_CreateObject();
    cJSON *cases = cJSON_AddArrayToObject(listing, "cases");
    for (uint32_t i = 0; i < plan->count; i++) {
        cJSON *row = cJSON_CreateObject();
        cJSON_AddStringToObject(row, "name", plan->cases[i].name);
        cJSON_AddItemToArray(cases, row);
        if (!options->json)
            puts(plan->cases[i].name);
    }
    if (options->json)
        print_json(listing);
    cJSON_Delete(listing);
    return EXIT_PASSED;
}

static bool can_write_report(const run_options *options) {
    static rhi_run_files files;
    const kit_settings *settings = &options->settings;
    const char *backend = settings->backend ? settings->backend : getenv("LANTERN_BACKEND");
    bool ok = rhi_run_files_add_output(&files, options->junit_path) &&
              (!backend || !strpbrk(backend, "./\\") || rhi_run_files_add_input(&files, backend)) &&
              (!settings->shader_folder || kit_add_shaders(&files, settings->shader_folder));
    rhi_run_files_clear(&files);
    if (!ok)
        rhi_print(stderr, "lantern-conform: %s\n", files.problem);
    return ok;
}

static int run_and_report(int argc, char **argv, const run_options *options, const run_plan *plan) {
    if (options->junit_path && !can_write_report(options))
        return EXIT_BAD_USAGE;
    cJSON *report = cJSON_CreateObject();
    int status = supervisor_run(argc, argv, options, plan, report);
    if (status == EXIT_PASSED || status == EXIT_FAILED) {
        cJSON_AddNumberToObject(report, "passed", report_count(report, "passed"));
        cJSON_AddNumberToObject(report, "failed", report_count(report, "failed"));
        cJSON_AddNumberToObject(report, "skipped", report_count(report, "skipped"));
        cJSON_AddNumberToObject(report, "not_run", plan->count - report_count(report, NULL));
        if (options->json)
            print_json(report);
        else
            report_print_summary(report);
        if (!report_count(report, "passed"))
            status = report_nothing_passed();
        if (options->junit_path && !report_write_junit(report, options->junit_path))
            status = EXIT_BAD_USAGE;
    }
    cJSON_Delete(report);
    return status;
}

int conform_main(int argc, char **argv, const struct rhi_backend *table) {
    run_options options;
    int status;
    if (!options_parse(argc, argv, &options, &status))
        return status;
    options.settings.table = table;
    if (options.write_shaders_folder)
        return kit_write_shaders(options.write_shaders_folder) ? EXIT_PASSED : EXIT_BAD_USAGE;
    if (options.settings.shader_folder && !kit_has_shaders(options.settings.shader_folder))
        return EXIT_BAD_USAGE;

    run_plan plan = make_plan(&options);
    status = EXIT_BAD_USAGE;
    if (!plan.cases)
        fputs("lantern-conform: out of memory\n", stderr);
    else if (!plan.count)
        fputs("lantern-conform: no case passed, since no case matches the filter; see --list\n",
              stderr);
    else if (options.list)
        status = list_cases(&options, &plan);
    else if (options.is_worker || options.in_process)
        status = worker_run(&options, &plan);
    else
        status = run_and_report(argc, argv, &options, &plan);
    free(plan.cases);
    return status;
}
