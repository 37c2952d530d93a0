/* A backend that keeps a second copy of a buffer, or reads it on the CPU, must notice every write,
 * in each role that the buffer can have. */
#include <os/clock.h>

#include "reader.h"

enum {
    LARGE = 1100000
};

static void read_and_check(reader *r, rhi_queue queue) {
    rhi_list *list = kit_list(r->t, queue);
    reader_record(r, list, READER_ALL_WINDOWS);
    kit_run(r->t, list);
    reader_check(r);
}

/* ---- Upload memory -------------------------------------------------------------------------- */

static void rewrite_in_parts(reader *r) {
    kit *t = r->t;
    kit_step(t, "as it was created");
    read_and_check(r, RHI_QUEUE_GRAPHICS);
    for (rhi_queue queue = 0; queue <= r->last_queue; queue++) {
        kit_step(t, "wholly rewritten, and read on queue %d", queue);
        reader_change_all(r);
        read_and_check(r, queue);
    }
    for (uint32_t window = 0; window < READER_WINDOWS; window++) {
        kit_step(t, "one element rewritten");
        reader_change(r, window, window * (r->element_count - 1) / 2);
        read_and_check(r, RHI_QUEUE_GRAPHICS);
    }
}

/* Another submission comes between, and the list is neither the first nor the last of its own. */
static void rewrite_after_recording(reader *r) {
    kit *t = r->t;
    kit_step(t, "rewritten between recording and submitting");
    rhi_list *lists[3];
    for (uint32_t i = 0; i < COUNT_OF(lists); i++)
        lists[i] = kit_list(t, RHI_QUEUE_GRAPHICS);
    reader_record(r, lists[1], READER_ALL_WINDOWS);
    OK(rhi_list_end(lists[1]));
    kit_run(t, kit_list(t, RHI_QUEUE_GRAPHICS));
    reader_change_all(r);
    reader_expect_now(r);
    OK(rhi_submit(t->device, &(rhi_submit_desc){.lists = lists, .list_count = COUNT_OF(lists)}));
    OK(rhi_device_wait_idle(t->device));
    reader_check(r);
}

static void rewrite_as_a_ring(reader *r) {
    kit *t = r->t;
    kit_step(t, "one part rewritten while earlier submissions read the others");
    for (uint32_t window = 0; window < READER_WINDOWS; window++) {
        rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
        reader_change(r, window, 1);
        reader_record(r, list, 1u << window);
        OK(rhi_list_submit(list));
    }
    OK(rhi_device_wait_idle(t->device));
    reader_check(r);
}

static void rewrite_after_a_rest(reader *r) {
    kit *t = r->t;
    kit_step(t, "rewritten after many submissions that found it unchanged");
    for (uint32_t i = 0; i < READER_MOST_READS - 1; i++) {
        rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
        reader_record(r, list, 1);
        OK(rhi_list_submit(list));
    }
    OK(rhi_device_wait_idle(t->device));
    reader_change(r, 1, 0);
    read_and_check(r, RHI_QUEUE_GRAPHICS);
}

static void upload_memory(kit *t) {
    reader *small = reader_begin(t, (buffer_role)t->variant, RHI_MEMORY_UPLOAD, 0, 0);
    reader *large = reader_begin(t, (buffer_role)t->variant, RHI_MEMORY_UPLOAD, LARGE, 0);
    rewrite_in_parts(small);
    rewrite_in_parts(large);
    rewrite_after_recording(small);
    rewrite_as_a_ring(large);
    rewrite_after_a_rest(small);
}

/* Some buffers change for each frame, and some rest for hundreds, read or unread. */
static void hundreds_of_frames(kit *t) {
    enum {
        FRAMES = 300
    };
    static const buffer_role roles[] = {ROLE_VERTICES, ROLE_DISPATCH_UNIFORMS, ROLE_COPY_TO_BUFFER};
    reader *readers[3][COUNT_OF(roles)];
    for (uint32_t i = 0; i < 3 * COUNT_OF(roles); i++)
        readers[i % 3][i / 3] = reader_begin(t, roles[i / 3], RHI_MEMORY_UPLOAD, 0, 0);
    for (uint32_t frame = 0; frame <= FRAMES; frame++) {
        kit_step(t, "frame %u", frame);
        bool is_first_or_last = frame % FRAMES == 0;
        rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
        for (uint32_t i = 0; i < (is_first_or_last ? 3 : 2) * COUNT_OF(roles); i++) {
            reader *r = readers[i / COUNT_OF(roles)][i % COUNT_OF(roles)];
            if (is_first_or_last || i < COUNT_OF(roles))
                reader_change(r, 1, frame % r->element_count);
            reader_record(r, list, 1 << 1);
        }
        kit_run(t, list);
        for (uint32_t i = 0; i < 3 * COUNT_OF(roles); i++)
            reader_check(readers[i % 3][i / 3]);
    }
}

/* More buffers than a table of dirty ones is likely to hold, each with one byte rewritten. */
static void hundreds_of_buffers(kit *t) {
    enum {
        COUNT = 300,
        SIZE = 67
    };
    rhi_buffer sources[COUNT], dest = kit_readback_buffer(t, COUNT * SIZE);
    uint8_t *expected = kit_noise(t, COUNT * SIZE);
    for (uint32_t i = 0; i < COUNT; i++)
        sources[i] = kit_upload_buffer(t, expected + i * SIZE, SIZE);
    for (uint32_t round = 0; round < 2; round++) {
        rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
        rhi_cmd_buffer_barrier(list, dest, RHI_STATE_COPY_DEST, RHI_STATE_COPY_DEST);
        for (uint32_t i = 0; i < COUNT; i++) {
            uint8_t *mapping = rhi_buffer_get_mapping(t->device, sources[i]);
            mapping[i % SIZE] = ++expected[i * SIZE + i % SIZE];
            rhi_cmd_copy_buffer(list, dest, i * SIZE, sources[i], 0, SIZE);
        }
        kit_run(t, list);
        kit_check_buffer(t, dest, expected, COUNT * SIZE);
    }
}

/* A checksum that adds bytes up misses the swap, and a test for "untouched" misses the zeros. */
static void reordered_and_zeroed(kit *t) {
    enum {
        SIZE = 4096
    };
    rhi_buffer source = kit_upload_buffer(t, kit_noise(t, SIZE), SIZE);
    rhi_buffer dest = kit_readback_buffer(t, SIZE);
    uint8_t *mapping = rhi_buffer_get_mapping(t->device, source);
    uint8_t *first = kit_duplicate(t, mapping, SIZE), *swapped = kit_allocate(t, SIZE);
    for (uint32_t i = 0; i < SIZE; i++)
        swapped[i] = first[i ^ 64];
    const uint8_t *contents[] = {first, swapped, first, kit_allocate(t, SIZE), first};
    for (uint32_t i = 0; i < COUNT_OF(contents); i++) {
        kit_step(t, "contents %u", i);
        memcpy(mapping, contents[i], SIZE);
        rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
        rhi_cmd_buffer_barrier(list, dest, RHI_STATE_COPY_DEST, RHI_STATE_COPY_DEST);
        rhi_cmd_copy_buffer(list, dest, 0, source, 0, SIZE);
        kit_run(t, list);
        kit_check_buffer(t, dest, contents[i], SIZE);
    }
}

/* ---- Device memory -------------------------------------------------------------------------- */

typedef enum writer {
    BY_COPY,
    BY_TEXTURE_COPY,
    BY_SHADER,
    WRITER_COUNT
} writer;

/* Gives the whole buffer new contents, and takes it from `before` to `after`. */
static void record_write(reader *r, rhi_list *list, writer how, rhi_state before, rhi_state after) {
    kit *t = r->t;
    reader_change_all(r);
    rhi_buffer source = kit_upload_buffer(t, r->bytes, r->size);
    rhi_state state = how == BY_SHADER ? RHI_STATE_SHADER_WRITE : RHI_STATE_COPY_DEST;
    rhi_cmd_buffer_barrier(list, r->buffer, before, state);
    if (how == BY_COPY) {
        rhi_cmd_copy_buffer(list, r->buffer, 0, source, 0, r->size);
    } else if (how == BY_SHADER) {
        uint32_t work[2] = {0, r->size / 4};
        kit_record_job(t, list,
                       &(kit_job){"churn_from",
                                  {{.buffer = r->buffer}, {.buffer = source}},
                                  RHI_BYTES(work),
                                  .x = (work[1] + 63) / 64});
    } else {
        rhi_texture_region row = {
            .texture = kit_texture(t, (rhi_texture_desc){.width = r->size / 4, .height = 1})};
        rhi_cmd_texture_barrier(list, row.texture, RHI_STATE_UNDEFINED, RHI_STATE_COPY_DEST);
        rhi_cmd_copy_buffer_to_texture(list, &row, &(rhi_buffer_texels){.buffer = source});
        rhi_cmd_texture_barrier(list, row.texture, RHI_STATE_COPY_DEST, RHI_STATE_COPY_SOURCE);
        rhi_cmd_copy_texture_to_buffer(list, &(rhi_buffer_texels){.buffer = r->buffer}, &row);
    }
    rhi_cmd_buffer_barrier(list, r->buffer, state, after);
}

static void device_memory(kit *t) {
    reader *r = reader_begin(t, (buffer_role)t->variant, RHI_MEMORY_DEVICE, 0, RHI_BUFFER_STORAGE);
    kit_step(t,
             "one list reads it as created, then as a copy, a texture copy and a shader write it");
    rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
    reader_record(r, list, READER_ALL_WINDOWS);
    for (writer how = 0; how < WRITER_COUNT; how++) {
        record_write(r, list, how, how ? r->state : RHI_STATE_COMMON, r->state);
        reader_record(r, list, READER_ALL_WINDOWS);
    }
    rhi_cmd_buffer_barrier(list, r->buffer, r->state, RHI_STATE_COMMON);
    kit_run(t, list);
    reader_check(r);

    rhi_fence fence = kit_fence(t);
    for (rhi_queue queue = 0; queue < RHI_QUEUE_COUNT; queue++) {
        kit_step(t, "written on queue %d, by a list that is recorded after the reading one", queue);
        rhi_fence_point written = {fence, queue + 1};
        rhi_list *reading = kit_list(t, r->last_queue), *writing = kit_list(t, queue);
        reader_record(r, reading, READER_ALL_WINDOWS);
        OK(rhi_list_end(reading));
        record_write(r, writing, queue == RHI_QUEUE_COPY ? BY_COPY : BY_SHADER, RHI_STATE_COMMON,
                     RHI_STATE_COMMON);
        reader_expect_now(r);
        kit_submit(t, queue, writing, NO_FENCE, written);
        kit_submit(t, r->last_queue, reading, written, NO_FENCE);
        OK(rhi_device_wait_idle(t->device));
        reader_check(r);
    }

    kit_step(t, "one element rewritten by rhi_buffer_upload");
    reader_change(r, READER_WINDOWS - 1, r->element_count - 1);
    uint32_t last = r->size - r->element_size;
    OK(rhi_buffer_upload(t->device, r->buffer, last,
                         (rhi_bytes){r->bytes + last, r->element_size}));
    read_and_check(r, RHI_QUEUE_GRAPHICS);
}

/* Their layouts differ only in a binding's type or in whether it is dynamic. */
static void all_in_one_list(kit *t) {
#define ROLE_ROW(enumerator, name, needs) {name, needs},
    static const struct {
        const char *name;
        rhi_features needs;
    } roles[] = {ROLES(ROLE_ROW)};
    reader *readers[ROLE_COUNT] = {0};
    rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
    for (buffer_role i = 0; i < ROLE_COUNT; i++) {
        if (roles[i].needs & ~t->info->features)
            continue;
        readers[i] = reader_begin(t, i, RHI_MEMORY_DEVICE, 70000, 0);
        reader_record(readers[i], list, READER_ALL_WINDOWS);
    }
    kit_run(t, list);
    for (buffer_role i = 0; i < ROLE_COUNT; i++) {
        kit_step(t, "%s", roles[i].name);
        if (readers[i])
            reader_check(readers[i]);
    }
}

/* ---- Readback memory ------------------------------------------------------------------------ */

static void await_fence(kit *t, rhi_fence_point point, bool by_polling) {
    if (!by_polling)
        OK(rhi_fence_wait(t->device, point.fence, point.value, KIT_PATIENCE_NS));
    while (rhi_fence_get_value(t->device, point.fence) < point.value)
        rhi_sleep(RHI_NS_PER_MS);
}

/* Parts of two buffers are written again and again, and their mappings are asked for only once.
 * The CPU polls or waits, for the copy's own signal or for that of a later, empty submission. */
static void readback_memory(kit *t) {
    enum {
        PART = 512
    };
    static const uint32_t offsets[] = {0, 512 * 1024, 1024 * 1024};
    const uint32_t size = offsets[2] + PART;
    rhi_queue queue = (rhi_queue)t->variant;
    rhi_buffer buffers[2] = {kit_readback_buffer(t, size), kit_readback_buffer(t, size)};
    const uint8_t *mappings[2] = {rhi_buffer_get_mapping(t->device, buffers[0]),
                                  rhi_buffer_get_mapping(t->device, buffers[1])};
    uint8_t *expected[2] = {kit_allocate(t, size), kit_allocate(t, size)};
    rhi_fence_point done = {kit_fence(t), 0};
    for (uint32_t round = 0; round < 24; round++) {
        bool by_polling = round & 1, signals_later = round & 2, from_texture = round & 4;
        kit_step(t, "round %u: a %s copy, %s", round, from_texture ? "texture" : "buffer",
                 by_polling ? "polled for" : "waited for");
        done.value++;
        for (uint32_t i = 0; i < 2; i++) {
            uint32_t offset = offsets[(round + i) % 3];
            uint8_t *data = memcpy(expected[i] + offset, kit_noise(t, PART), PART);
            rhi_buffer source = kit_upload_buffer(t, data, PART);
            rhi_list *list = kit_list(t, queue);
            rhi_cmd_buffer_barrier(list, buffers[i], RHI_STATE_COPY_DEST, RHI_STATE_COPY_DEST);
            if (from_texture) {
                rhi_texture_region row = {
                    .texture = kit_texture(t, (rhi_texture_desc){.width = PART / 4, .height = 1})};
                rhi_cmd_texture_barrier(list, row.texture, RHI_STATE_UNDEFINED,
                                        RHI_STATE_COPY_DEST);
                rhi_cmd_copy_buffer_to_texture(list, &row, &(rhi_buffer_texels){.buffer = source});
                rhi_cmd_texture_barrier(list, row.texture, RHI_STATE_COPY_DEST,
                                        RHI_STATE_COPY_SOURCE);
                rhi_cmd_copy_texture_to_buffer(
                    list, &(rhi_buffer_texels){buffers[i], .offset = offset}, &row);
                rhi_cmd_texture_barrier(list, row.texture, RHI_STATE_COPY_SOURCE, RHI_STATE_COMMON);
            } else {
                rhi_cmd_copy_buffer(list, buffers[i], offset, source, 0, PART);
            }
            kit_submit(t, queue, list, NO_FENCE, i == 1 && !signals_later ? done : NO_FENCE);
        }
        if (signals_later)
            kit_submit(t, queue, NULL, NO_FENCE, done);
        await_fence(t, done, by_polling);
        for (uint32_t i = 0; i < 2; i++)
            kit_check_bytes(t, mappings[i], expected[i], size);
    }
}

#define UPLOAD_CASE(role, text, needs) \
    {.name = text "-in-upload-memory", upload_memory, role, needs},
#define DEVICE_CASE(role, text, needs) \
    {.name = text "-written-by-the-gpu", device_memory, role, needs},

/* clang-format off */
static const kit_case cases[] = {
    {.name = "every-role-in-one-list", all_in_one_list},
    {.name = "readback-again-and-again", readback_memory, RHI_QUEUE_GRAPHICS},
    {.name = "readback-from-the-compute-queue", readback_memory, RHI_QUEUE_COMPUTE},
    {.name = "readback-from-the-copy-queue", readback_memory, RHI_QUEUE_COPY},
    ROLES(UPLOAD_CASE)
    {.name = "upload-memory-over-hundreds-of-frames", hundreds_of_frames},
    {.name = "hundreds-of-upload-buffers", hundreds_of_buffers},
    {.name = "upload-memory-reordered-and-zeroed", reordered_and_zeroed},
    ROLES(DEVICE_CASE)
};
/* clang-format on */

KIT_STAGE(role, "buffers are rewritten and read again, in each role", cases);
