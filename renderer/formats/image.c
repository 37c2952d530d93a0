#include "formats/image.h"

#include "base/array.h"
#include "base/file.h"
#include "scene/pixels.h"

#include <errno.h>
#include <string.h>

// Static, so that it can't clash with an application's own copy.
#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Wunused-function"
#endif
#define STB_IMAGE_STATIC
#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_BMP
#define STBI_ONLY_HDR
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#define STBI_ONLY_TGA
#define STBI_NO_STDIO
#define STBI_FAILURE_USERMSG
#include <stb_image.h>

// Above what deflate reaches on a blank one-bit image, the densest thing that these formats hold.
enum {
    MAX_PIXELS_PER_BYTE = 8400
};

// stb_image pads a file that is cut off; reading through callbacks lets us notice.
typedef struct byte_stream {
    const uint8_t *data;
    size_t size, at;
    bool endless, overrun;
} byte_stream;

static int stream_read(void *user, char *to, int wanted) {
    byte_stream *stream = user;
    size_t count = LN_MIN((size_t)wanted, stream->size - stream->at);
    memcpy(to, stream->data + stream->at, count);
    stream->at += count;
    // Its look-ahead of 128 bytes may come up short; any longer read is of pixels that it needs.
    if (count < (size_t)wanted && (count == 0 || wanted != 128)) {
        stream->overrun = true;
        memset(to + count, 1, (size_t)wanted - count);
        if (stream->endless)
            return wanted;
    }
    return (int)count;
}

static void stream_skip(void *user, int count) {
    byte_stream *stream = user;
    stream->at += LN_MIN((size_t)count, stream->size - stream->at);
}

static int stream_ended(void *user) {
    const byte_stream *stream = user;
    return stream->at == stream->size;
}

static bool decode_with_stb(const uint8_t *data, int size, ln_bitmap *bitmap, ln_error *error) {
    int width, height, channels;
    errno = 0; // its own reason for a failure is that of the last format that it tried
    if (!stbi_info_from_memory(data, size, &width, &height, &channels))
        return errno == ENOMEM
                   ? ln_fail_memory(error)
                   : ln_fail_format(error, "not a readable DDS, PNG, JPEG, TGA, BMP or HDR image");
    int64_t rows = llabs(height); // a top-down BMP reports a negative height
    if (width < 1 || rows < 1 || width > LN_MAX_IMAGE_SIDE || rows > LN_MAX_IMAGE_SIDE)
        return ln_fail_format(error, "the image is %dx%d; each side must be 1 to %d", width, height,
                              LN_MAX_IMAGE_SIDE);
    bool png = data[0] == 0x89, jpeg = data[0] == 0xff;
    if (width * rows > (int64_t)size * (png ? MAX_PIXELS_PER_BYTE : jpeg ? 512 : 64))
        return ln_fail_format(error, "cut off: %d bytes can't hold a %dx%d image", size, width,
                              height);

    // Its HDR decoder never returns once it is fed zeros, so that one is fed ones instead.
    bool hdr = stbi_is_hdr_from_memory(data, size);
    byte_stream stream = {.data = data, .size = (size_t)size, .endless = hdr};
    const stbi_io_callbacks io = {stream_read, stream_skip, stream_ended};
    void *pixels =
        hdr ? (void *)stbi_loadf_from_callbacks(&io, &stream, &width, &height, &channels, 4)
            : (void *)stbi_load_from_callbacks(&io, &stream, &width, &height, &channels, 4);
    if (stream.overrun) {
        free(pixels);
        return ln_fail_format(error, "the image is cut off after %d bytes", size);
    }
    if (!pixels) {
        const char *reason = stbi_failure_reason();
        return errno == ENOMEM ? ln_fail_memory(error)
                               : ln_fail_format(error, "the image can't be decoded: %s",
                                                reason ? reason : "corrupt");
    }
    *bitmap = (ln_bitmap){
        .desc = {.format = hdr ? LN_IMAGE_RGBA32F : LN_IMAGE_RGBA8,
                 .width = (uint32_t)width,
                 .height = (uint32_t)height,
                 .mip_count = 1,
                 .pixels = pixels},
        .pixels = pixels,
        .has_alpha = channels == 2 || channels == 4,
        .grey = channels <= 2,
    };
    bitmap->desc.size = (size_t)ln_image_size(&bitmap->desc);
    return true;
}

bool ln_decode_bitmap(const void *data, size_t size, ln_bitmap *bitmap, ln_error *error) {
    *bitmap = (ln_bitmap){0};
    if (size > LN_MAX_FILE_SIZE)
        return ln_fail_format(error, "the image is larger than %zu MiB", LN_MAX_FILE_SIZE >> 20);
    if (size >= 4 && memcmp(data, "DDS ", 4) == 0)
        return ln_decode_dds(data, size, bitmap, error);
    return decode_with_stb(data, (int)size, bitmap, error);
}

bool ln_read_bitmap(const char *path, ln_bitmap *bitmap, ln_error *error) {
    *bitmap = (ln_bitmap){0};
    ln_bytes file;
    if (!ln_read_file(path, &file, error))
        return false;
    bool ok = ln_decode_bitmap(file.data, file.size, bitmap, error);
    free(file.data);
    return ok || ln_fail_within(error, "%s", path);
}
