// Run in tests/overlay/files. With the argument "data", it reads real fonts instead.
#include "fixture.h"

#include "formats/bmfont.h"

#define TEST(name) static void name(void **state)
#define E_ACUTE "\xC3\xA9"
#define GRIN "\xF0\x9F\x98\x80"
#define RED 0xFF0000FF

static ln_font *load(const char *path) {
    ln_font *font = ln_font_load(fixture.device, path, &fixture.error);
    if (!font)
        fail_msg("%s", fixture.error.message);
    return font;
}

static void assert_size(const ln_font *font, const char *text, float width, float height) {
    ln_vec2 size = ln_font_measure(font, text);
    if (size.x != width || size.y != height)
        fail_msg("\"%s\" measures %g by %g, not %g by %g", text, size.x, size.y, width, height);
}

static void assert_mentions(const char *message, const char *words) {
    if (!strstr(message, words))
        fail_msg("\"%s\" does not say \"%s\"", message, words);
}

TEST(both_forms_draw_with_kerning_pages_and_utf8) {
    (void)state;
    for (int i = 0; i < 2; i++) {
        ln_font *font = load(i ? "xml.fnt" : "text.fnt");
        begin((ln_sprites_desc){.order = LN_SPRITES_BY_TEXTURE});
        ln_sprites_add_text(fixture.batch, &(ln_text){.font = font,
                                                      .text = "AV A\r\n" E_ACUTE GRIN "z",
                                                      .position = {2.2F, 0.9F}});
        expect_box(3, 3, 3, 4, RED);
        expect_box(7, 3, 4, 4, 0x008000FF);
        expect_box(17, 3, 3, 4, RED);
        expect_box(2, 10, 2, 2, 0xFFFFFFFF);
        expect_box(7, 9, 4, 3, 0x404040FF);
        expect_box(13, 9, 1, 4, 0xFFFFFFFF);
        end();
        check_picture();
        assert_int_equal(ln_sprites_stats(fixture.batch).sprites, 6);
        assert_true(ln_font_get(font)->baseline == 6);
        ln_font_destroy(font);
    }
}

TEST(text_is_aligned_scaled_turned_and_tinted) {
    (void)state;
    ln_font *font = load("text.fnt");
    begin((ln_sprites_desc){.filter = LN_FILTER_NEAREST});
    ln_sprites_add_text(
        fixture.batch,
        &(ln_text){.font = font, .text = "AA\nA", .position = {20, 20}, .pivot = {1, 1}});
    expect_box(7, 6, 3, 4, RED);
    expect_box(14, 6, 3, 4, RED);
    expect_box(14, 14, 3, 4, RED);
    ln_sprites_add_text(fixture.batch, &(ln_text){.font = font,
                                                  .text = "A\nA",
                                                  .position = {60, 4},
                                                  .scale = 2,
                                                  .rotation = 1.57079633F,
                                                  .tint = {0.2F, 1, 1, 1}});
    expect_box(48, 6, 8, 6, 0x330000FF);
    expect_box(32, 6, 8, 6, 0x330000FF);
    end();
    check_picture();
    ln_font_destroy(font);
}

TEST(each_channel_of_a_packed_page_holds_glyphs) {
    (void)state;
    ln_font *font = load("packed.fnt");
    rhi_texture whole = ln_sprite_texture_load(fixture.device, "packed.png", NULL);
    begin((ln_sprites_desc){0});
    ln_sprites_add_text(fixture.batch, &(ln_text){.font = font, .text = "rg?ba"});
    for (int i = 0; i < 4; i++)
        expect_box(4 * i, 0, 4, 4, 0x28282800U * (uint32_t)(i + 1) | 255);
    ADD(.texture = whole, .dest.y = 8, .blend = LN_SPRITE_OPAQUE);
    expect_box(0, 8, 4, 4, 0x285078FF);
    end();
    check_picture();
    rhi_texture_destroy(fixture.device, whole);
    ln_font_destroy(font);
}

TEST(measuring) {
    (void)state;
    ln_font *font = load("text.fnt");
    assert_size(font, "", 0, 8);
    assert_size(font, "AV", 11, 8);
    assert_size(font, "VA", 13, 8);
    assert_size(font, "A\nV\"\n", 8, 24);
    assert_size(font, "A\tV", 18, 8);
    assert_size(font, "\xEF\xBB\xBF" GRIN, 5, 8);
    // Malformed UTF-8 shows the missing glyph, which is 9 wide.
    assert_size(font, "\xF0\x9FV", 15, 8);
    assert_size(font, "\xC1\x81", 9, 8);
    assert_size(font, "\x80\xFF\xC3", 27, 8);
    ln_font_destroy(font);
}

static bool parse(ln_bmfont *font, const char *text) {
    char copy[512];
    snprintf(copy, sizeof copy, "%s", text);
    return ln_bmfont_parse(font, (ln_bytes){(uint8_t *)copy, strlen(copy)}, &fixture.error);
}

TEST(untidy_text_reads_as_tidy_text_does) {
    (void)state;
    ln_bmfont font;
    assert_true(parse(&font,
                      "\xEF\xBB\xBF\r\n  COMMON\tlineheight = 9\r"
                      "page id=1 file=plain.png\r\nchars count=999\nunknown tag\n"
                      "char id=61 letter=\"=\" x=1 y=2 width=3 height=4 xadvance=5.5 page=1 "));
    assert_true(font.line_height == 9);
    assert_string_equal(font.pages[1], "plain.png");
    assert_int_equal(font.glyphs.count, 1);
    assert_int_equal(font.glyphs.items[0].line, 6);
    const ln_glyph expected = {61, 1, {1, 2, 3, 4}, {0, 0}, 5.5F};
    assert_memory_equal(&font.glyphs.items[0].glyph, &expected, sizeof expected);
    ln_bmfont_free(&font);
}

#define HEAD "common lineHeight=4\npage id=0 file=\"a.png\"\n"

TEST(bad_fonts_say_where_and_why) {
    (void)state;
    static const char *const texts[][2] = {
        {"", "no \"common\" tag"},
        {HEAD, "no \"char\" tag"},
        {"BMF\3", "binary"},
        {HEAD "char id=65 x=0 y=0 wid", "line 3: char has no width"},
        {HEAD "char id=65 x=1O", "line 3: x is \"1O\""},
        {HEAD "char id=9999999", "line 3: id is \"9999999\""},
        {HEAD "page id=0 file=b", "line 3: page 0 is given twice"},
        {HEAD "page id=256 file=b", "from 0 to 255"},
        {HEAD "char id=1 x=0 y=0 width=1 height=1 xadvance=1 page=3",
         "line 3: the glyph is on page 3"},
        {"<font>\n<common lineHeight='0'/></font>", "line 2: lineHeight"},
        {"<font>\n<chars>", "cut off"},
    };
    for (size_t i = 0; i < LN_COUNT_OF(texts); i++) {
        ln_bmfont font;
        assert_false(parse(&font, texts[i][0]));
        assert_mentions(fixture.error.message, texts[i][1]);
        ln_bmfont_free(&font);
    }
    static const char *const files[][2] = {{"outside.fnt", "outside.fnt: line 4: the glyph lies"},
                                           {"no_page.fnt", "\"absent.png\", was not found"},
                                           {"absent.fnt", "absent.fnt"},
                                           {"grey.png", "grey.png"}};
    for (size_t i = 0; i < LN_COUNT_OF(files); i++) {
        assert_null(ln_font_load(fixture.device, files[i][0], &fixture.error));
        assert_mentions(fixture.error.message, files[i][1]);
    }
}

// The counts are those of the files' tags, and the widths sums of their advances and kernings.
TEST(real_fonts) {
    (void)state;
    static const struct {
        const char *path;
        uint32_t glyphs, kernings;
        float width, height;
    } fonts[] = {{"lato/Lato-Regular-32.fnt", 96, 590, 158, 38},
                 {"open-sans/open-sans-32-white.fnt", 190, 97, 170, 36}};
    for (size_t i = 0; i < LN_COUNT_OF(fonts); i++) {
        char path[LN_MAX_PATH];
        snprintf(path, sizeof path, "%s/models/fonts/%s", getenv("LANTERN_TEST_DATA"),
                 fonts[i].path);
        ln_font *font = load(path);
        assert_int_equal(ln_font_get(font)->glyph_count, fonts[i].glyphs);
        assert_int_equal(ln_font_get(font)->kerning_count, fonts[i].kernings);
        assert_size(font, "AVAST, Toy.", fonts[i].width, fonts[i].height);
        ln_font_destroy(font);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_forms_draw_with_kerning_pages_and_utf8),
        cmocka_unit_test(text_is_aligned_scaled_turned_and_tinted),
        cmocka_unit_test(each_channel_of_a_packed_page_holds_glyphs),
        cmocka_unit_test(measuring),
        cmocka_unit_test(untidy_text_reads_as_tidy_text_does),
        cmocka_unit_test(bad_fonts_say_where_and_why),
    };
    const struct CMUnitTest data_tests[] = {cmocka_unit_test(real_fonts)};
    if (argc < 2 || strcmp(argv[1], "data") != 0)
        return cmocka_run_group_tests(tests, open_fixture, close_fixture);
    return getenv("LANTERN_TEST_DATA")
               ? cmocka_run_group_tests(data_tests, open_fixture, close_fixture)
               : 77;
}
