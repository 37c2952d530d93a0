// Image files, and the numbers and files beneath the readers.
#include "base/text.h"
#include "formats/image.h"
#include "loading.h"

static void formats_agree(void **state) {
    static const uint8_t wanted[] = {255, 0, 0,   255, 0,   255, 0,   255,
                                     0,   0, 255, 255, 255, 255, 255, 255};
    static const char *const paths[] = {"four colors.png", "four_colors.tga", "four_colors.bmp"};
    for (size_t i = 0; i < LN_COUNT_OF(paths); i++) {
        ln_image image = ln_load_image(*state, paths[i], NULL);
        assert_memory_equal(ln_image_get(*state, image)->pixels, wanted, sizeof wanted);
        assert_int_equal(ln_load_image(*state, paths[i], NULL).id, image.id);
    }
    assert_in_range(
        *(const uint8_t *)ln_image_get(*state, ln_load_image(*state, "orange.jpg", NULL))->pixels,
        198, 202);
    assert_at(
        *(const ln_vec3 *)ln_image_get(*state, ln_load_image(*state, "sun.hdr", NULL))->pixels, 8,
        4, 2);

    // 6x6 DXT1 with no linear size: each block is one of the four colours.
    const ln_image_desc *blocks = ln_image_get(*state, ln_load_image(*state, "off_grid.dds", NULL));
    assert_int_equal(blocks->format, LN_IMAGE_RGBA8);
    for (size_t i = 0; i < 36; i++)
        assert_memory_equal((const uint8_t *)blocks->pixels + 4 * i,
                            wanted + 4 * (i % 6 / 4 + i / 24 * 2), 4);
}

static void cut_off_images_are_refused(void **state) {
    (void)state;
    static const char *const paths[] = {"four colors.png", "orange.jpg", "sun.hdr", "off_grid.dds"};
    for (size_t i = 0; i < LN_COUNT_OF(paths); i++) {
        ln_bytes file;
        ln_bitmap bitmap;
        assert_true(ln_read_file(paths[i], &file, NULL));
        for (size_t size = 0; size + 4 < file.size; size++) // a PNG's last checksum isn't read
            assert_false(ln_decode_bitmap(file.data, size, &bitmap, NULL));
        free(file.data);
    }
}

static void dds_headers(void **state) {
    (void)state;
    enum {
        HEIGHT = 3,
        WIDTH,
        MIPS = 7,
        FLAGS = 20,
        FOUR_CC,
        BITS,
        MASKS,
        DXGI = 32,
        MISC = 34
    };
    uint32_t file[128] = {0x20534444, [HEIGHT] = 1, 1,      [FLAGS] = 0x41, 0, 16, 0xf00,
                          0xf0,       0xf,          0xf000, [32] = 0x84f0};
    ln_bitmap bitmap;
    assert_true(ln_decode_bitmap(file, 130, &bitmap, NULL));
    assert_memory_equal(bitmap.pixels, ((uint8_t[]){0x44, 0xff, 0, 0x88}), 4);
    free(bitmap.pixels);

    file[FLAGS] = 4, file[FOUR_CC] = 0x30315844, file[DXGI] = 98, file[MISC] = 4;
    file[HEIGHT] = file[WIDTH] = 4, file[MIPS] = 3;
    assert_true(ln_decode_bitmap(file, sizeof file, &bitmap, NULL));
    assert_true(bitmap.desc.format == LN_IMAGE_BC7 && bitmap.desc.cube &&
                bitmap.desc.size == (size_t)6 * 3 * 16);
    free(bitmap.pixels);

    ln_error error;
    file[HEIGHT] = file[WIDTH] = 16384;
    assert_false(ln_decode_bitmap(file, sizeof file, &bitmap, &error));
    assert_mentions(error.message, "cut off");
}

static void numbers_round_trip(void **state) {
    (void)state;
    for (uint32_t bits = 1; bits < 0x7f800000; bits += 40009) {
        float wanted, got = 0;
        memcpy(&wanted, &bits, sizeof wanted);
        char text[32];
        snprintf(text, sizeof text, "%.9g", wanted);
        assert_true(ln_parse_float(&(const char *){text}, &got) && got == wanted);
    }
    assert_false(ln_parse_float(&(const char *){"1e39"}, &(float){0}));
}

static bool count_file(void *context, const char *path) {
    *(int *)context += strstr(path, "b\xc3\xa4r \xe6\x9c\xa8.txt") != NULL;
    return true;
}

static void files_take_any_name(void **state) {
    (void)state;
    char path[LN_MAX_PATH];
    assert_true(ln_path_join(SCRATCH_FOLDER, "b\xc3\xa4r \xe6\x9c\xa8.txt", path));
    assert_true(ln_write_file(path, "old text", 8, NULL) && ln_write_file(path, "new", 3, NULL));
    ln_bytes file;
    assert_true(ln_read_file(path, &file, NULL));
    assert_string_equal((char *)file.data, "new");
    free(file.data);
    int count = 0;
    assert_true(ln_walk_folder(SCRATCH_FOLDER, count_file, &count, NULL));
    assert_int_equal(count, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCENE_TEST(formats_agree),
        cmocka_unit_test(cut_off_images_are_refused),
        cmocka_unit_test(dds_headers),
        cmocka_unit_test(numbers_round_trip),
        cmocka_unit_test(files_take_any_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
