/* Stencil cannot be read back, so each case ends by painting every value in its own colour. */
#include "kit/canvas.h"

enum {
    BANDS = 8,
    BAND_WIDTH = CANVAS_WIDTH / BANDS,
    REFERENCE = 0x5a
};

static const uint8_t initial_values[BANDS] = {0, 1, 0x59, 0x5a, 0x5b, 0xa5, 254, 255};

typedef struct stencil_canvas {
    canvas canvas;
    uint8_t values[BANDS];
} stencil_canvas;

static rhi_rect band(uint32_t index) {
    return (rhi_rect){BAND_WIDTH * index, 0, BAND_WIDTH, CANVAS_HEIGHT};
}

static void use_stencil(stencil_canvas *s, rhi_stencil_state stencil, rhi_compare depth) {
    canvas_use(&s->canvas, "flat",
               &(rhi_graphics_pipeline_desc){.stencil = stencil, .depth.compare = depth});
    rhi_cmd_set_stencil_reference(s->canvas.list, REFERENCE);
}

static bool begin_with(kit *t, rhi_format format, stencil_canvas *s) {
    if (!kit_needs_format(t, format, RHI_FORMAT_CAP_TARGET, 1))
        return false;
    s->canvas = canvas_begin(t, (canvas_desc){.depth_format = format,
                                              .clear = BLACK,
                                              .clear_depth = 0.5f,
                                              .clear_stencil = initial_values[5]});
    memcpy(s->values, initial_values, BANDS);
    use_stencil(s, (rhi_stencil_state){.front = {RHI_COMPARE_ALWAYS, .pass = RHI_STENCIL_REPLACE}},
                RHI_COMPARE_OFF);
    for (uint32_t i = 0; i < BANDS; i++) {
        rhi_cmd_set_stencil_reference(s->canvas.list, initial_values[i]);
        if (i != 5)
            canvas_rect(&s->canvas, band(i), BLACK, 0.5);
    }
    return true;
}

static bool begin(kit *t, stencil_canvas *s) {
    return begin_with(t, kit_stencil_format(t), s);
}

static rgba color_of(uint32_t value) {
    return RGBA(value / 255.0, value % 16 / 15.0, 1, 1);
}

static void check_values(stencil_canvas *s) {
    use_stencil(s, (rhi_stencil_state){.front.compare = RHI_COMPARE_EQUAL}, RHI_COMPARE_OFF);
    for (uint32_t value = 0; value < 256; value++) {
        rhi_cmd_set_stencil_reference(s->canvas.list, (uint8_t)value);
        canvas_rect(&s->canvas, s->canvas.whole, color_of(value), 0.5);
    }
    for (uint32_t i = 0; i < BANDS; i++)
        image_fill(&s->canvas.expected, band(i), color_of(s->values[i]));
    canvas_check(&s->canvas);
}

/* Draws over all bands, at depth 0.25 against 0.5, and works out what that does to them. */
static void apply(stencil_canvas *s, rhi_stencil_state state, rhi_compare depth, bool front) {
    use_stencil(s, state, depth);
    float right = front ? 1.0f : -1.0f;
    canvas_draw_constants(s->canvas.list,
                          &(rect_constants){{-right, -1, right, 1}, .depth = {0.25f, 0.25f}});
    rhi_stencil_face face = front || !state.back.compare ? state.front : state.back;
    uint8_t read = state.read_mask ? state.read_mask : 0xff;
    uint8_t write = state.write_mask ? state.write_mask : 0xff;
    for (uint8_t *value = s->values; value < s->values + BANDS; value++) {
        rhi_stencil_op op = !ref_compare(face.compare, REFERENCE & read, *value & read) ? face.fail
                            : ref_compare(depth, 0.25, 0.5)                             ? face.pass
                                                            : face.depth_fail;
        *value = (uint8_t)((*value & ~write) | (ref_stencil(op, *value, REFERENCE) & write));
    }
}

static void check_state(kit *t, rhi_stencil_state state, rhi_compare depth, bool front) {
    stencil_canvas s;
    if (!begin(t, &s))
        return;
    apply(&s, state, depth, front);
    check_values(&s);
}

static void clear_and_replace(kit *t) {
    stencil_canvas s;
    if (!begin_with(t, (rhi_format)t->variant, &s))
        return;
    canvas_next_pass(&s.canvas);
    check_values(&s);
}

static void operation(kit *t) {
    rhi_stencil_face face = {RHI_COMPARE_ALWAYS, .pass = (rhi_stencil_op)t->variant};
    check_state(t, (rhi_stencil_state){.front = face}, RHI_COMPARE_OFF, true);
}

static void comparison(kit *t) {
    rhi_stencil_face face = {(rhi_compare)t->variant, RHI_STENCIL_ZERO, .pass = RHI_STENCIL_INVERT};
    check_state(t, (rhi_stencil_state){.front = face}, RHI_COMPARE_OFF, true);
}

static const rhi_stencil_face three_ways = {RHI_COMPARE_LESS, RHI_STENCIL_INCREMENT_WRAP,
                                            RHI_STENCIL_INVERT, RHI_STENCIL_ZERO};

static void depth_fail(kit *t) {
    check_state(t, (rhi_stencil_state){.front = three_ways}, RHI_COMPARE_GREATER, true);
}

static void two_sided(kit *t) {
    rhi_stencil_state state = {three_ways, .back = {RHI_COMPARE_GREATER, RHI_STENCIL_DECREMENT_WRAP,
                                                    RHI_STENCIL_ZERO, RHI_STENCIL_INVERT}};
    check_state(t, state, RHI_COMPARE_LESS, true);
    check_state(t, state, RHI_COMPARE_LESS, false);
}

static void back_follows_front(kit *t) {
    check_state(t, (rhi_stencil_state){.front = three_ways}, RHI_COMPARE_LESS, false);
}

static void masks(kit *t) {
    rhi_stencil_state state = {.front = {RHI_COMPARE_EQUAL, .pass = RHI_STENCIL_INVERT},
                               .read_mask = t->variant ? 0 : 0xf0,
                               .write_mask = t->variant ? 0x3c : 0};
    check_state(t, state, RHI_COMPARE_OFF, true);
}

static void read_only(kit *t) {
    stencil_canvas s;
    if (!begin(t, &s))
        return;
    rhi_cmd_end_pass(s.canvas.list);
    rhi_cmd_texture_barrier(s.canvas.list, s.canvas.depth, RHI_STATE_DEPTH_WRITE,
                            RHI_STATE_DEPTH_READ);
    canvas_resume(&s.canvas, true);
    check_values(&s);
}

static void reference_resets(kit *t) {
    stencil_canvas s;
    if (!begin(t, &s))
        return;
    canvas_next_pass(&s.canvas);
    canvas_use(&s.canvas, "flat",
               &(rhi_graphics_pipeline_desc){.stencil.front.compare = RHI_COMPARE_EQUAL});
    canvas_rect(&s.canvas, s.canvas.whole, GREEN, 0.5);
    image_fill(&s.canvas.expected, band(0), GREEN);
    canvas_check(&s.canvas);
}

static const kit_case cases[] = {
    {.name = "cleared-written-and-kept-D24_UNORM_S8", clear_and_replace, RHI_FORMAT_D24_UNORM_S8},
    {.name = "cleared-written-and-kept-D32_FLOAT_S8", clear_and_replace, RHI_FORMAT_D32_FLOAT_S8},
    {.name = "zero", operation, RHI_STENCIL_ZERO},
    {.name = "replace", operation, RHI_STENCIL_REPLACE},
    {.name = "increment-clamp", operation, RHI_STENCIL_INCREMENT_CLAMP},
    {.name = "decrement-clamp", operation, RHI_STENCIL_DECREMENT_CLAMP},
    {.name = "invert", operation, RHI_STENCIL_INVERT},
    {.name = "increment-wrap", operation, RHI_STENCIL_INCREMENT_WRAP},
    {.name = "decrement-wrap", operation, RHI_STENCIL_DECREMENT_WRAP},
    {.name = "never", comparison, RHI_COMPARE_NEVER},
    {.name = "less", comparison, RHI_COMPARE_LESS},
    {.name = "less-equal", comparison, RHI_COMPARE_LESS_EQUAL},
    {.name = "greater", comparison, RHI_COMPARE_GREATER},
    {.name = "not-equal", comparison, RHI_COMPARE_NOT_EQUAL},
    {.name = "greater-equal", comparison, RHI_COMPARE_GREATER_EQUAL},
    {.name = "depth-fail", depth_fail},
    {.name = "two-sided", two_sided},
    {.name = "back-follows-front", back_follows_front},
    {.name = "read-mask", masks, 0},
    {.name = "write-mask", masks, 1},
    {.name = "tested-while-read-only", read_only},
    {.name = "reference-is-zero-in-a-new-pass", reference_resets},
};

KIT_STAGE(stencil, "stencil tests and operations", cases);
