#include "report.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include <os/folder.h>
#include <os/text.h>

enum {
    CLOSE_UP_SIDE = 7 * PATCH_SIDE,
    CLOSE_UP_GAP = 2,
    MARK_LINES_A_SIDE = 300, /* so that the mark still shows when a large picture is shrunk */
};

static const char page_start[] =
    "<!doctype html>\n<html lang=en><meta charset=utf-8>\n"
    "<meta name=viewport content='width=device-width'><title>Lantern image diff</title>\n"
    "<style>\n"
    "body{font:15px/1.4 system-ui,sans-serif;background:#17181c;color:#ddd;margin:1.5em;"
    "display:flex;flex-direction:column}\n"
    "header{order:-2}section.differ{order:-1}h1{font-size:1.4em;margin:0}h2{font-size:1.15em}\n"
    "section{border-top:1px solid #333;margin-top:1em}b.agree{color:#7c7}b.differ{color:#f66}\n"
    ".row{display:grid;grid-template-columns:repeat(auto-fit,minmax(300px,1fr));gap:.6em}\n"
    "figure{margin:.4em 0}figcaption{color:#aaa}img{width:100%;image-rendering:pixelated}\n"
    "summary{cursor:pointer;padding:.2em 0;font-variant-numeric:tabular-nums}\n"
    "button{all:unset;cursor:pointer;display:block;width:100%}button:focus{outline:1px solid "
    "#69f}\n"
    "</style>\n";

/* Each picture is stored once, and the flips take theirs from it. */
static const char page_end[] =
    "<script>\n"
    "for (const flip of document.querySelectorAll('[data-flip]')) {\n"
    "  const all = flip.closest('section').querySelector('.row').children;\n"
    "  const pair = flip.dataset.flip.split(' ').map(place => all[place]);\n"
    "  const show = () => {\n"
    "    flip.querySelector('img').src = pair[0].querySelector('img').src;\n"
    "    flip.querySelector('span').textContent = "
    "pair[0].querySelector('figcaption').textContent;\n"
    "    pair.reverse();\n"
    "  };\n"
    "  flip.querySelector('button').onclick = show;\n"
    "  show();\n"
    "}\n"
    "</script></html>\n";

/* A report is shared, so it tells of no folder of this machine's. */
static const char *without_folders(const char *name) {
    if (!*name || (!strchr("/\\", name[0]) && name[1] != ':'))
        return name;
    for (const char *at = name; *at; at++)
        if (strchr("/\\", *at))
            name = at + 1;
    return name;
}

static void write_text(FILE *page, const char *raw) {
    char shown[PATH_CAPACITY];
    for (const char *text = rhi_text_escape(shown, sizeof shown, without_folders(raw)); *text;
         text++) {
        if (strchr("&<>\"'", *text))
            fprintf(page, "&#%d;", *text);
        else
            fputc(*text, page);
    }
}

static void write_image(FILE *page, const uint8_t *png, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    fputs("<img alt='' src='data:image/png;base64,", page);
    for (size_t at = 0; at < size; at += 3) {
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (at + i < size ? png[at + i] : 0);
        for (size_t i = 0; i < 4; i++)
            fputc(at + i <= size ? digits[group >> (18 - 6 * i) & 63] : '=', page);
    }
    fputs("'>", page);
}

/* CASE-PICTURE.png in plain ASCII, which cannot leave the folder. If an earlier picture has that
 * name in any letter case, it is CASE-PICTURE.N.png for the report's Nth picture. */
static status picture_path(diff_report *report, const char *case_name, const char *name,
                           char path[PATH_CAPACITY]) {
    char stem[PATH_CAPACITY];
    TRY(format_path(stem, "%.100s-%.100s", without_folders(case_name), without_folders(name)));
    uint64_t hash = 0xCBF29CE484222325; /* FNV-1a */
    for (char *at = stem; *at; at++) {
        if ((!isalnum((unsigned char)*at) && *at != '-') || *at & 0x80)
            *at = '_';
        hash = (hash ^ (uint64_t)tolower(*at)) * 0x100000001B3;
    }
    bool is_taken = false;
    for (size_t i = 0; i < report->saved_count; i++)
        is_taken = is_taken || report->saved[i] == hash;
    uint64_t *saved = realloc(report->saved, (report->saved_count + 1) * sizeof *saved);
    if (!saved)
        return fail(STATUS_BAD_INPUT, "out of memory");
    saved[report->saved_count++] = hash;
    report->saved = saved;
    return is_taken ? format_path(path, "%s/%s.%zu.png", report->folder, stem, report->saved_count)
                    : format_path(path, "%s/%s.png", report->folder, stem);
}

/* Embeds the picture, and also saves it if there is a path. */
static status add_image(diff_report *report, const picture *image, const char *path) {
    size_t size = 0;
    uint8_t *png = picture_encode(image, &size);
    if (!png)
        return fail(STATUS_BAD_INPUT, "out of memory");
    write_image(report->page.stream, png, size);
    status result = path ? save_file(path, png, size) : STATUS_OK;
    free(png);
    return result;
}

/* A cyan frame that stands clear of the patch, and so hides none of it. */
static void mark_patch(picture *image, const patch *marked) {
    int64_t side = image->width > image->height ? image->width : image->height;
    int64_t line = 1 + side / MARK_LINES_A_SIDE, inner = 2 * line, outer = inner + line;
    int64_t left = marked->x, right = left + marked->width - 1;
    int64_t top = marked->y, bottom = top + marked->height - 1;
    for (int64_t y = top - outer; y <= bottom + outer; y++) {
        for (int64_t x = left - outer; x <= right + outer; x++) {
            bool is_inside =
                x >= left - inner && x <= right + inner && y >= top - inner && y <= bottom + inner;
            if (!is_inside && x >= 0 && x < image->width && y >= 0 && y < image->height)
                memcpy(image->pixels + 4 * (y * image->width + x), (uint8_t[]){0, 255, 255}, 3);
        }
    }
}

static status add_heat_map(diff_report *report, const comparison *compared) {
    picture heat;
    TRY(pair_heat_map(&compared->pair, &heat));
    if (compared->difference.worst.error > 0)
        mark_patch(&heat, &compared->difference.worst);
    fputs("<figure>", report->page.stream);
    status result = add_image(report, &heat, NULL);
    picture_destroy(&heat);
    fputs("<figcaption>Heat map: blue is off by 1 or 2, yellow by 3, red by 32 or more. The cyan "
          "frame marks the worst patch</figcaption></figure>",
          report->page.stream);
    return result;
}

/* The worst patch in the middle of its surroundings, from both pictures side by side. */
static status add_close_up(diff_report *report, const comparison *compared) {
    const patch *worst = &compared->difference.worst;
    const uint32_t margin = (CLOSE_UP_SIDE - PATCH_SIDE) / 2, step = CLOSE_UP_SIDE + CLOSE_UP_GAP;
    picture both;
    TRY(picture_create(&both, step + CLOSE_UP_SIDE, CLOSE_UP_SIDE));
    both.stores_alpha = true;
    for (uint32_t side = 0; side < 2; side++) {
        const picture *from = side ? compared->pair.b : compared->pair.a;
        for (uint32_t y = 0; y < CLOSE_UP_SIDE; y++) {
            for (uint32_t x = 0; x < CLOSE_UP_SIDE; x++) {
                /* Beyond the top or the left, these wrap round to beyond the other edge. */
                uint32_t from_x = worst->x + x - margin, from_y = worst->y + y - margin;
                if (from_x < from->width && from_y < from->height)
                    memcpy(both.pixels + 4 * ((size_t)y * both.width + (size_t)side * step + x),
                           from->pixels + 4 * ((size_t)from_y * from->width + from_x), 4);
            }
        }
    }
    fputs("<figure>", report->page.stream);
    status result = add_image(report, &both, NULL);
    picture_destroy(&both);
    fputs("<figcaption>Close up: the worst patch in each</figcaption></figure>",
          report->page.stream);
    return result;
}

static status add_comparison(diff_report *report, const compared_case *compared,
                             const comparison *pair) {
    FILE *page = report->page.stream;
    const difference *found = &pair->difference;
    fprintf(page, "<details%s><summary>", pair->reason ? " open" : "");
    write_text(page, compared->pictures[pair->a].name);
    fputs(" and ", page);
    write_text(page, compared->pictures[pair->b].name);
    if (pair->reason)
        fprintf(page, " <b class=differ>differ (%s)</b>", pair->reason);
    else
        fputs(" <b class=agree>agree</b>", page);
    fprintf(page,
            ": %.3f%% within 2/255, mean error %.4f, largest %.0f, worst patch %.1f at %u,%u"
            "</summary>\n"
            "<div class=row><figure data-flip='%zu %zu'><button aria-label=Flip><img alt=''>"
            "</button><figcaption>Click to flip. Now: <span></span></figcaption></figure>",
            100 * found->close_share, found->mean_error, found->max_error, found->worst.error,
            found->worst.x, found->worst.y, pair->a, pair->b);
    TRY(add_heat_map(report, pair));
    if (!found->agree)
        TRY(add_close_up(report, pair));
    fputs("</div></details>\n", page);
    return STATUS_OK;
}

static void add_heading(FILE *page, const compared_case *compared) {
    bool passes = !compared->problem;
    for (size_t i = 0; i < compared->comparison_count; i++)
        passes = passes && !compared->comparisons[i].reason;
    fprintf(page, "<section class=%s><h2>", passes ? "agree" : "differ");
    write_text(page, compared->name);
    fputs("</h2>", page);
    if (compared->problem) {
        fputs("<p><b class=differ>", page);
        write_text(page, compared->problem);
        fputs("</b></p>", page);
    }
    if (!compared->missing_count)
        return;
    fprintf(page, "<details><summary>Missing files, which were not compared: %u</summary>",
            compared->missing_count);
    for (uint32_t i = 0; i < compared->missing_count; i++) {
        write_text(page, compared->missing[i].name);
        fputs("<br>", page);
    }
    fputs("</details>", page);
}

status diff_report_open(diff_report *report, const char *folder) {
    *report = (diff_report){.folder = folder};
    TRY(format_path(report->page_path, "%s/index.html", folder));
    if (!rhi_folder_make_all(folder) ||
        !rhi_output_open(&report->page, report->page_path, RHI_OUTPUT_REPLACE))
        return fail_to_write(report->page_path);
    fputs(page_start, report->page.stream);
    return STATUS_OK;
}

status diff_report_add(diff_report *report, const compared_case *compared) {
    FILE *page = report->page.stream;
    add_heading(page, compared);
    fputs("<div class=row>", page);
    for (size_t i = 0; i < compared->picture_count; i++) {
        const named_picture *shown = &compared->pictures[i];
        char path[PATH_CAPACITY];
        TRY(picture_path(report, compared->name, shown->name, path));
        TRY(declare_output(path));
        fputs("<figure>", page);
        TRY(add_image(report, &shown->picture, path));
        fputs("<figcaption>", page);
        write_text(page, shown->name);
        fprintf(page, " (%s)", strrchr(path, '/') + 1);
        fputs("</figcaption></figure>", page);
    }
    fputs("</div>\n", page);
    for (size_t i = 0; i < compared->comparison_count; i++)
        TRY(add_comparison(report, compared, &compared->comparisons[i]));
    fputs("</section>\n", page);
    report->has_case = true;
    return STATUS_OK;
}

void diff_report_discard(diff_report *report) {
    free(report->saved);
    rhi_output_discard(&report->page);
}

status diff_report_close(diff_report *report, const char *summary) {
    FILE *page = report->page.stream;
    fputs("<header><h1>Lantern image diff</h1><p>", page);
    write_text(page, summary);
    fprintf(page,
            ". Two pictures agree when at least %g%% of pixels are within %d/255 in every channel, "
            "the mean error is at most %g/255, and no %dx%d patch is off by more than %d/255 on "
            "average.</p></header>\n",
            100 * LEAST_CLOSE_SHARE, CLOSE_ERROR, MOST_MEAN_ERROR, PATCH_SIDE, PATCH_SIDE,
            MOST_PATCH_ERROR);
    free(report->saved);
    fputs(page_end, page);
    /* Only now are all the run's inputs known. */
    if (declare_output(report->page_path) != STATUS_OK) {
        rhi_output_discard(&report->page);
        return STATUS_BAD_INPUT;
    }
    return rhi_output_commit(&report->page) ? STATUS_OK : fail_to_write(report->page_path);
}
