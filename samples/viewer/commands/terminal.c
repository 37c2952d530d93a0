#include "terminal.h"

#include <stdlib.h>

#include <os/program.h>

#define UPPER_HALF_BLOCK "\xe2\x96\x80"

static uint32_t terminal_columns(FILE *stream) {
    uint32_t width = rhi_terminal_columns(stream);
    if (width)
        return width;
    const char *columns = getenv("COLUMNS");
    long count = columns ? strtol(columns, NULL, 10) : 0;
    return count > 0 && count < UINT16_MAX ? (uint32_t)count : 80;
}

typedef struct grid {
    uint32_t columns, rows;
} grid;

/* Sets the foreground or background colour to the mean of the pixels under one cell. */
static void print_cell_color(const picture *image, grid cells, uint32_t column, uint32_t row,
                             int layer, FILE *stream) {
    uint64_t sum[3] = {0}, count = 0;
    for (size_t y = row * image->height / cells.rows; y < (row + 1) * image->height / cells.rows;
         y++) {
        for (size_t x = column * image->width / cells.columns;
             x < (column + 1) * image->width / cells.columns; x++, count++)
            for (size_t channel = 0; channel < 3; channel++)
                sum[channel] += image->pixels[4 * (y * image->width + x) + channel];
    }
    fprintf(stream, "\033[%d;2", layer);
    for (size_t channel = 0; channel < 3; channel++)
        fprintf(stream, ";%u", (unsigned)((sum[channel] + count / 2) / count));
    fputc('m', stream);
}

void terminal_print(const picture *image, FILE *stream) {
    enum {
        FOREGROUND = 38,
        BACKGROUND = 48
    };
    uint32_t columns = terminal_columns(stream);
    columns = columns < image->width ? columns : image->width;
    uint32_t rows = (image->height * columns + image->width - 1) / image->width;
    grid cells = {columns, rows};
    for (uint32_t row = 0; row < rows; row += 2) {
        for (uint32_t column = 0; column < columns; column++) {
            print_cell_color(image, cells, column, row, FOREGROUND, stream);
            if (row + 1 < rows)
                print_cell_color(image, cells, column, row + 1, BACKGROUND, stream);
            fputs(UPPER_HALF_BLOCK, stream);
        }
        fputs("\033[0m\n", stream);
    }
}
