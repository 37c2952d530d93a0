#include "results.h"

#include <os/text.h>

#include "commands/commands.h"

status diff_results_open(diff_results *results, const options *given) {
    *results = (diff_results){0};
    if (given->report)
        TRY(diff_report_open(&results->report, given->report));
    if (given->json) {
        results->comparisons = cJSON_CreateArray();
        results->cases = cJSON_CreateArray();
    }
    return STATUS_OK;
}

static const char *reason_to_differ(const comparison *pair, bool has_blank) {
    const difference *found = &pair->difference;
    if (has_blank)
        return "blank picture";
    if (!pair_has_one_size(&pair->pair))
        return "different sizes";
    if (found->close_share < LEAST_CLOSE_SHARE)
        return "too many pixels";
    if (!found->agree_whole)
        return "mean error";
    return found->agree ? NULL : "worst patch";
}

static status compare(const compared_case *compared, size_t a, size_t b, comparison *pair) {
    const named_picture *first = &compared->pictures[a], *second = &compared->pictures[b];
    *pair = (comparison){
        .a = a,
        .b = b,
        .pair = {&first->picture, &second->picture, first->lacks_alpha || second->lacks_alpha}};
    TRY(pair_compare(&pair->pair, &pair->difference));
    pair->reason = reason_to_differ(pair, first->is_blank || second->is_blank);
    return STATUS_OK;
}

static void add_json_comparison(cJSON *row, const compared_case *compared, const comparison *pair) {
    const difference *found = &pair->difference;
    cJSON_AddStringToObject(row, "case", compared->name);
    cJSON_AddStringToObject(row, "a", compared->pictures[pair->a].name);
    cJSON_AddStringToObject(row, "b", compared->pictures[pair->b].name);
    cJSON_AddNumberToObject(row, "close_share", found->close_share);
    cJSON_AddNumberToObject(row, "mean_error", found->mean_error);
    cJSON_AddNumberToObject(row, "max_error", found->max_error);
    cJSON *worst = cJSON_AddObjectToObject(row, "worst_patch");
    cJSON_AddNumberToObject(worst, "x", found->worst.x);
    cJSON_AddNumberToObject(worst, "y", found->worst.y);
    cJSON_AddNumberToObject(worst, "width", found->worst.width);
    cJSON_AddNumberToObject(worst, "height", found->worst.height);
    cJSON_AddNumberToObject(worst, "error", found->worst.error);
    cJSON_AddBoolToObject(row, "agree", !pair->reason);
    if (pair->reason)
        cJSON_AddStringToObject(row, "reason", pair->reason);
}

static void add_json_case(cJSON *row, const compared_case *compared) {
    cJSON_AddStringToObject(row, "name", compared->name);
    if (compared->problem)
        cJSON_AddStringToObject(row, "problem", compared->problem);
    cJSON *missing = cJSON_AddArrayToObject(row, "missing");
    for (uint32_t i = 0; missing && i < compared->missing_count; i++)
        cJSON_AddItemToArray(missing, cJSON_CreateString(compared->missing[i].name));
}

static void print_comparison(const compared_case *compared, const comparison *pair, bool is_first) {
    const difference *found = &pair->difference;
    if (is_first)
        rhi_print(stdout, "%-26s %-9s %-9s %9s %10s %7s %11s\n", "case", "a", "b", "within 2",
                  "mean error", "largest", "worst patch");
    rhi_print(stdout, "%-26s ", compared->name);
    rhi_print(stdout, "%-9s ", compared->pictures[pair->a].name);
    rhi_print(stdout, "%-9s ", compared->pictures[pair->b].name);
    printf("%8.3f%% %10.4f %7.0f %11.1f  ", 100 * found->close_share, found->mean_error,
           found->max_error, found->worst.error);
    if (!pair->reason)
        puts("agree");
    else if (found->agree_whole && !found->agree)
        rhi_print(stdout, "DIFFER: %s at %u,%u\n", pair->reason, found->worst.x, found->worst.y);
    else
        rhi_print(stdout, "DIFFER: %s\n", pair->reason);
    fflush(stdout);
}

status diff_results_add(diff_results *results, const compared_case *taken) {
    comparison pairs[MOST_PICTURES * (MOST_PICTURES - 1) / 2];
    compared_case compared = *taken;
    compared.comparisons = pairs;
    size_t differing_before = results->differing;
    for (size_t a = 0; a < compared.picture_count; a++) {
        for (size_t b = a + 1; b < compared.picture_count; b++) {
            comparison *pair = &pairs[compared.comparison_count++];
            TRY(compare(&compared, a, b, pair));
            if (results->comparisons)
                add_json_comparison(add_object_to_array(results->comparisons), &compared, pair);
            else
                print_comparison(&compared, pair, !results->agreeing && !results->differing);
            ++*(pair->reason ? &results->differing : &results->agreeing);
        }
    }
    if (results->cases)
        add_json_case(add_object_to_array(results->cases), &compared);
    results->lacking += compared.missing_count > 0;
    results->unproven += compared.problem != NULL;
    if (results->report.folder)
        TRY(diff_report_add(&results->report, &compared));
    if (compared.missing_count)
        rhi_print(stderr, "lantern: %s: missing files, which were not compared: %u\n",
                  compared.name, compared.missing_count);
    if (compared.problem)
        return fail(STATUS_FAILED, "%s: %s", compared.name, compared.problem);
    return results->differing == differing_before ? STATUS_OK : STATUS_FAILED;
}

void diff_results_skip(diff_results *results, const char *name) {
    results->skipped++;
    rhi_print(stderr, "lantern: %s: skipped, since too few of the backends can draw it\n", name);
    if (results->cases) {
        cJSON *row = add_object_to_array(results->cases);
        add_json_case(row, &(compared_case){.name = name});
        cJSON_AddTrueToObject(row, "skipped");
    }
}

static status conclude(diff_results *results, status so_far) {
    bool is_complete = so_far <= STATUS_FAILED, agree = !results->differing && !results->unproven;
    char unproven[64] = "", lacking[64] = "", skipped[64] = "", summary[320];
    if (results->skipped) {
        snprintf(skipped, sizeof skipped, "; cases skipped: %zu", results->skipped);
        agree = agree && results->agreeing;
    }
    if (results->unproven)
        snprintf(unproven, sizeof unproven, "; cases that compared nothing: %zu",
                 results->unproven);
    if (results->lacking)
        snprintf(lacking, sizeof lacking, "; cases with missing files: %zu", results->lacking);
    snprintf(summary, sizeof summary, "%zu pairs agree, %zu differ%s%s%s%s", results->agreeing,
             results->differing, unproven, lacking, skipped,
             is_complete ? "" : "; then an error stopped the run");
    if (results->report.folder && !is_complete && !results->report.has_case) {
        diff_report_discard(&results->report); /* it would only replace an older report */
    } else if (results->report.folder) {
        TRY(diff_report_close(&results->report, summary));
        if (is_complete)
            rhi_print(stderr, "lantern: wrote %s and the pictures beside it\n",
                      results->report.page_path);
    }
    if (!is_complete)
        return so_far;
    if (results->comparisons) {
        cJSON *json = cJSON_CreateObject();
        cJSON_AddBoolToObject(json, "agree", agree);
        cJSON_AddItemReferenceToObject(json, "comparisons", results->comparisons);
        cJSON_AddItemReferenceToObject(json, "cases", results->cases);
        TRY(print_json(json, stdout));
    } else {
        puts(summary);
    }
    return agree ? so_far : STATUS_FAILED;
}

status diff_results_close(diff_results *results, status so_far) {
    status result = conclude(results, so_far);
    cJSON_Delete(results->comparisons);
    cJSON_Delete(results->cases);
    return result;
}
