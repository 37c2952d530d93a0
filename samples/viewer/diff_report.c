#include "diff_report.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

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

static void write_text(FILE *page, const char *text) {
    for (; *text; text++) {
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

/* CASE-PICTURE.png, with whatever could leave the folder replaced. */
static status picture_path(const diff_report *report, const char *case_name, const char *name,
                           char path[PATH_CAPACITY]) {
    TRY(format_path(path, "%s/%.100s-%.100s.png", report->folder, case_name, name));
    for (char *at = path + strlen(report->folder) + 1; at[strlen(".png")]; at++)
        if (!isalnum((unsigned char)*at) && *at != '-')
            *at = '_';
    return STATUS_OK;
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

static status add_comparison(diff_report *report, const compared_case *compared,
                             const comparison *pair) {
    FILE *page = report->page.stream;
    const named_picture *a = &compared->pictures[pair->a], *b = &compared->pictures[pair->b];
    const difference *found = &pair->difference;
    const char *verdict = found->agree ? "agree" : "differ";
    fprintf(page, "<details%s><summary>", found->agree ? "" : " open");
    write_text(page, a->name);
    fputs(" and ", page);
    write_text(page, b->name);
    fprintf(page,
            " <b class=%s>%s</b>: %.3f%% within 2/255, mean error %.4f, largest %u</summary>\n"
            "<div class=row><figure data-flip='%zu %zu'><button aria-label=Flip><img alt=''>"
            "</button><figcaption>Click to flip. Now: <span></span></figcaption></figure><figure>",
            verdict, verdict, 100 * found->close_share, found->mean_error, found->max_error,
            pair->a, pair->b);
    picture heat;
    TRY(picture_heat_map(&heat, &a->picture, &b->picture));
    status result = add_image(report, &heat, NULL);
    picture_destroy(&heat);
    fputs("<figcaption>Heat map: blue is off by 1 or 2, yellow by 3, red by 32 or more"
          "</figcaption></figure></div></details>\n",
          page);
    return result;
}

status diff_report_open(diff_report *report, const char *folder) {
    *report = (diff_report){.folder = folder};
    TRY(format_path(report->page_path, "%s/index.html", folder));
    if (!make_folder(folder) ||
        !rhi_output_open(&report->page, report->page_path, RHI_OUTPUT_REPLACE))
        return fail_to_write(report->page_path);
    fputs(page_start, report->page.stream);
    return STATUS_OK;
}

status diff_report_add(diff_report *report, const compared_case *compared) {
    FILE *page = report->page.stream;
    bool all_agree = true;
    for (size_t i = 0; i < compared->comparison_count; i++)
        all_agree = all_agree && compared->comparisons[i].difference.agree;
    fprintf(page, "<section class=%s><h2>", all_agree ? "agree" : "differ");
    write_text(page, compared->name);
    fputs("</h2><div class=row>", page);
    for (size_t i = 0; i < compared->picture_count; i++) {
        const named_picture *shown = &compared->pictures[i];
        char path[PATH_CAPACITY];
        TRY(picture_path(report, compared->name, shown->name, path));
        fputs("<figure>", page);
        TRY(add_image(report, &shown->picture, path));
        fputs("<figcaption>", page);
        write_text(page, shown->name);
        fputs("</figcaption></figure>", page);
    }
    fputs("</div>\n", page);
    for (size_t i = 0; i < compared->comparison_count; i++)
        TRY(add_comparison(report, compared, &compared->comparisons[i]));
    fputs("</section>\n", page);
    return STATUS_OK;
}

status diff_report_close(diff_report *report, const char *summary) {
    FILE *page = report->page.stream;
    fputs("<header><h1>Lantern image diff</h1><p>", page);
    write_text(page, summary);
    fputs(". Two pictures agree when at least 99.5% of pixels are within 2/255 in every channel "
          "and the mean error is at most 0.25/255.</p></header>\n",
          page);
    fputs(page_end, page);
    return rhi_output_commit(&report->page) ? STATUS_OK : fail_to_write(report->page_path);
}
