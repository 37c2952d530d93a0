#include <errno.h>
#include <stdio.h>
#include <string.h>

#include <os/output.h>
#include <os/text.h>

#include "runner.h"

const char *report_text(const cJSON *object, const char *key) {
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItem(object, key));
    return text ? text : "";
}

static bool has_outcome(const cJSON *result, const char *outcome) {
    return strcmp(report_text(result, "outcome"), outcome) == 0;
}

static const cJSON *first_result(const cJSON *report) {
    return cJSON_GetArrayItem(cJSON_GetObjectItem(report, "cases"), 0);
}

/* A null `outcome` counts them all. */
uint32_t report_count(const cJSON *report, const char *outcome) {
    uint32_t count = 0;
    for (const cJSON *result = first_result(report); result; result = result->next)
        count += !outcome || has_outcome(result, outcome);
    return count;
}

void report_print_device(const cJSON *report) {
    rhi_print(stdout, "%s on %s (%s), native validation %s\n", report_text(report, "backend"),
              report_text(report, "adapter"), report_text(report, "driver"),
              cJSON_IsTrue(cJSON_GetObjectItem(report, "native_validation")) ? "on"
                                                                             : "not available");
}

void report_print_case(const cJSON *result) {
    const char *word = has_outcome(result, "passed")    ? "ok"
                       : has_outcome(result, "skipped") ? "skip"
                                                        : "FAIL";
    rhi_print(stdout, "  %-4s  %s\n", word, report_text(result, "name"));
    for (const char *line = report_text(result, "detail"); *line;) {
        size_t length = strcspn(line, "\n");
        rhi_print(stdout, "          %.*s\n", (int)length, line);
        line += length + (line[length] != '\0');
    }
    fflush(stdout);
}

void report_print_summary(const cJSON *report) {
    printf("\n%u passed, %u failed, %u skipped", report_count(report, "passed"),
           report_count(report, "failed"), report_count(report, "skipped"));
    double not_run = cJSON_GetNumberValue(cJSON_GetObjectItem(report, "not_run"));
    if (not_run > 0)
        printf(", %.0f not run", not_run);
    putchar('\n');
    for (const cJSON *result = first_result(report); result; result = result->next) {
        if (has_outcome(result, "failed")) {
            rhi_print(stdout, "Later stages build on earlier ones, so start with --filter %s\n",
                      report_text(result, "name"));
            break;
        }
    }
}

int report_nothing_passed(void) {
    fflush(stdout);
    fputs("lantern-conform: no case passed, so this run proves nothing\n", stderr);
    return EXIT_FAILED;
}

/* A driver's message may hold any bytes, so all but printable ASCII is escaped. */
static void write_attribute(FILE *file, const char *name, const char *text) {
    fprintf(file, " %s=\"", name);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (strchr("<>&\"\n", *at) || *at > '~')
            fprintf(file, "&#%d;", *at);
        else
            fputc(*at < ' ' ? ' ' : *at, file);
    }
    fputc('"', file);
}

static void write_suite(FILE *file, const cJSON *report) {
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite name=\"lantern-conform\"", file);
    fprintf(file, " tests=\"%u\" failures=\"%u\" errors=\"0\" skipped=\"%u\">\n",
            report_count(report, NULL), report_count(report, "failed"),
            report_count(report, "skipped"));
    for (const cJSON *result = first_result(report); result; result = result->next) {
        fputs("  <testcase", file);
        write_attribute(file, "classname", report_text(report, "backend"));
        write_attribute(file, "name", report_text(result, "name"));
        fprintf(file, " time=\"%.3f\">",
                cJSON_GetNumberValue(cJSON_GetObjectItem(result, "seconds")));
        if (!has_outcome(result, "passed")) {
            fputs(has_outcome(result, "failed") ? "<failure" : "<skipped", file);
            write_attribute(file, "message", report_text(result, "detail"));
            fputs("/>", file);
        }
        fputs("</testcase>\n", file);
    }
    fputs("</testsuite>\n", file);
}

bool report_write_junit(const cJSON *report, const char *path) {
    rhi_output file;
    if (rhi_output_open(&file, path, RHI_OUTPUT_REPLACE)) {
        write_suite(file.stream, report);
        if (rhi_output_commit(&file))
            return true;
    }
    rhi_print(stderr, "lantern-conform: cannot write %s: %s\n", path, strerror(errno));
    return false;
}
