/* The uploads command: from the CPU's memory until the GPU has it all in a device buffer. */
#include <stdio.h>
#include <string.h>

#include "bench.h"

enum {
    PIECE_BYTES = 1 << 20
};

typedef struct uploader {
    rhi_device *device;
    rhi_buffer dest;
    copier *raw; /* null for the RHI's own uploads */
    rhi_buffer staging;
} uploader;

static uploader uploader_create(const options *given, size_t size, copier_create *create_raw) {
    uploader self = {0};
    bench_require(rhi_device_create(&given->device, &self.device));
    rhi_buffer_desc desc = {.label = "destination", .size = size};
    bench_require(rhi_buffer_create(self.device, &desc, &self.dest));
    if (create_raw) {
        desc = (rhi_buffer_desc){.label = "staging", .size = size, .memory = RHI_MEMORY_UPLOAD};
        bench_require(rhi_buffer_create(self.device, &desc, &self.staging));
        bench_require(rhi_device_wait_idle(self.device));
        self.raw = create_raw(self.device);
    }
    return self;
}

static void uploader_destroy(uploader *self) {
    if (self->raw)
        self->raw->destroy(self->raw);
    rhi_buffer_destroy(self->device, self->staging);
    rhi_buffer_destroy(self->device, self->dest);
    rhi_device_destroy(self->device);
}

static void upload(uploader *self, const uint8_t *source, size_t size) {
    if (self->raw) {
        uint8_t *staging = rhi_buffer_get_mapping(self->device, self->staging);
        for (size_t at = 0; at < size; at += PIECE_BYTES)
            memcpy(staging + at, source + at, PIECE_BYTES);
        self->raw->copy(self->raw, self->dest, self->staging, size);
        return;
    }
    for (size_t at = 0; at < size; at += PIECE_BYTES)
        bench_require(
            rhi_buffer_upload(self->device, self->dest, at, (rhi_bytes){source + at, PIECE_BYTES}));
    bench_require(rhi_device_wait_idle(self->device));
}

static bool check_contents(uploader *self, const char *name, const uint8_t *source, size_t size) {
    if (rhi_device_get_info(self->device)->adapter.type == RHI_ADAPTER_NULL)
        return false;
    uint8_t *contents = bench_allocate(size);
    bench_require(rhi_buffer_read(self->device, self->dest, 0, contents, size));
    if (memcmp(contents, source, size) != 0)
        bench_fail(EXIT_WRONG_RESULT, "%s uploaded the wrong bytes", name);
    free(contents);
    return true;
}

void bench_uploads(const options *given, cJSON *report) {
    /* Each frame starts a little further in, so that what an earlier one left is wrong. */
    const size_t step = 64, size = (size_t)given->mebibytes * PIECE_BYTES;
    const uint32_t frame_count = WARM_UP_FRAMES + given->frames;
    size_t word_count = (size + frame_count * step) / sizeof(uint32_t);
    uint32_t *words = bench_allocate(word_count * sizeof *words);
    for (size_t i = 0; i < word_count; i++)
        words[i] = (uint32_t)i;

    series *all = bench_allocate(2 * sizeof *all);
    all[0].name = "raw";
    all[1].name = "rhi";
    uploader uploaders[2] = {{0}, uploader_create(given, size, NULL)};
    copier_create *create_raw = find_native_api(given->device.backend).copier;
    if (create_raw)
        uploaders[0] = uploader_create(given, size, create_raw);

    const uint8_t *source = (const uint8_t *)words;
    for (uint32_t frame = 0; frame < frame_count; frame++) {
        source += step;
        for (uint32_t turn = 0; turn < 2; turn++) {
            uint32_t i = (frame + turn) % 2;
            if (!uploaders[i].device)
                continue;
            double start = now_ns();
            upload(&uploaders[i], source, size);
            if (frame >= WARM_UP_FRAMES)
                all[i].values[all[i].count++] = (double)size / (now_ns() - start);
        }
    }
    bool checked = true;
    for (uint32_t i = 0; i < 2; i++) {
        if (uploaders[i].device) {
            checked &= check_contents(&uploaders[i], all[i].name, source, size);
            uploader_destroy(&uploaders[i]);
        }
    }
    cJSON_AddNumberToObject(report, "mebibytes", given->mebibytes);
    cJSON_AddBoolToObject(report, "checked", checked);
    if (!given->json)
        printf("%u MiB a frame in pieces of 1 MiB; %s\n", given->mebibytes,
               checked ? "every byte is right" : "this device copies nothing to check");
    report_series(given, report, "gigabytes_per_second", "ratio_to_raw", all, 2);
    free(all);
    free(words);
}
