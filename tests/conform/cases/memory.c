#include "kit/canvas.h"
#include "relay.h"

static uint64_t align_up(uint64_t value, uint64_t alignment) {
    return (value + alignment - 1) / alignment * alignment;
}

static void check_requirements(kit *t, rhi_requirements needs, uint64_t least_size) {
    CHECK(needs.alignment && !(needs.alignment & (needs.alignment - 1)));
    CHECK_RANGE(needs.size, (double)least_size, INFINITY);
}

static void packed_buffers(kit *t) {
    rhi_buffer_desc desc = {.size = 1000, .memory = (rhi_memory)t->variant};
    rhi_requirements needs;
    OK(rhi_buffer_get_requirements(t->device, &desc, &needs));
    check_requirements(t, needs, desc.size);
    uint64_t step = align_up(needs.size, needs.alignment);
    desc.placement.heap =
        kit_heap(t, (rhi_heap_desc){"packed", 3 * step, desc.memory, RHI_HEAP_BUFFERS});
    uint8_t *data = kit_noise(t, 3000);
    rhi_buffer buffers[3];
    for (uint32_t i = 0; i < 3; i++) {
        desc.placement.offset = i * step;
        desc.data = (rhi_bytes){data + 1000 * i, 1000};
        buffers[i] = kit_buffer(t, desc);
    }
    for (uint32_t i = 0; i < 3; i++) {
        rhi_buffer copy = kit_readback_buffer(t, 1000);
        rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
        rhi_cmd_copy_buffer(list, copy, 0, buffers[i], 0, 1000);
        kit_run(t, list);
        kit_check_buffer(t, copy, data + 1000 * i, 1000);
    }
}

/* Side by side with no gap, they overlap if the sizes that the backend gives are too small. */
static void packed_textures(kit *t) {
    bool targets = t->variant == RHI_HEAP_TARGETS;
    rhi_texture_desc descs[] = {
        {.width = 200, .height = 130, .mip_count = RHI_ALL_MIPS},
        {.type = RHI_TEXTURE_CUBE, .format = RHI_FORMAT_RGBA16_FLOAT, .width = 40, .height = 40},
        {.type = RHI_TEXTURE_2D_ARRAY, .width = 70, .height = 70, .layer_count = 5, .mip_count = 2},
        {.type = RHI_TEXTURE_3D, .width = 40, .height = 40, .depth = 30},
        {.width = 3, .height = 1}};
    if (targets)
        descs[3] = (rhi_texture_desc){.format = RHI_FORMAT_RGBA32_FLOAT, .width = 70, .height = 70};
    uint64_t end = 0;
    for (uint32_t i = 0; i < COUNT_OF(descs); i++) {
        descs[i].usage = RHI_TEXTURE_SAMPLED | (targets ? RHI_TEXTURE_TARGET : 0);
        rhi_requirements needs;
        OK(rhi_texture_get_requirements(t->device, &descs[i], &needs));
        ref_texture shape = ref_texture_shape(&descs[i]);
        check_requirements(t, needs, ref_texture_size(&shape));
        descs[i].placement.offset = align_up(end, needs.alignment);
        end = descs[i].placement.offset + needs.size;
    }
    rhi_heap heap = kit_heap(t, (rhi_heap_desc){.size = end, .holds = (rhi_heap_class)t->variant});
    mirror pairs[COUNT_OF(descs)];
    for (uint32_t i = 0; i < COUNT_OF(descs); i++) {
        descs[i].placement.heap = heap;
        pairs[i] = kit_mirror(t, descs[i]);
    }
    for (uint32_t i = 0; i < COUNT_OF(descs); i++)
        kit_check_mirror(t, &pairs[i], RHI_STATE_SHADER_READ);
}

/* Each of several heaps has a buffer at its start and one at its end. */
static void several_heaps(kit *t) {
    enum {
        HEAPS = 3 * RHI_MEMORY_COUNT,
        SIZE = 256,
        DISTANCE = 1 << 20
    };
    uint8_t *data = kit_noise(t, 2 * HEAPS * SIZE);
    rhi_buffer source = kit_upload_buffer(t, data, 2 * HEAPS * SIZE), buffers[2 * HEAPS];
    rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
    rhi_heap heap = {0};
    for (uint32_t i = 0; i < 2 * HEAPS; i++) {
        rhi_buffer_desc desc = {.size = SIZE, .memory = i / 2 % RHI_MEMORY_COUNT};
        rhi_requirements needs;
        OK(rhi_buffer_get_requirements(t->device, &desc, &needs));
        uint64_t last = align_up(DISTANCE, needs.alignment);
        if (i % 2 == 0)
            heap = kit_heap(t, (rhi_heap_desc){.size = last + needs.size, .memory = desc.memory});
        desc.placement = (rhi_placement){heap, i % 2 * last};
        if (desc.memory != RHI_MEMORY_READBACK)
            desc.data = (rhi_bytes){data + i * SIZE, SIZE};
        buffers[i] = kit_buffer(t, desc);
        if (desc.memory == RHI_MEMORY_READBACK)
            rhi_cmd_copy_buffer(list, buffers[i], 0, source, i * SIZE, SIZE);
    }
    kit_run(t, list);
    for (uint32_t i = 0; i < 2 * HEAPS; i++) {
        kit_step(t, "buffer %u of heap %u", i % 2, i / 2);
        kit_check_buffer(t, buffers[i], data + i * SIZE, SIZE);
    }
}

/* Multisampled colour and depth each lie before a texture, which clearing them must not touch. */
static void packed_multisampled_targets(kit *t) {
    const rhi_texture_desc plain = {
        .width = 128, .height = 128, .usage = RHI_TEXTURE_TARGET | RHI_TEXTURE_SAMPLED};
    rhi_texture_desc descs[4] = {plain, plain, plain, plain};
    descs[0].sample_count = descs[2].sample_count = 4;
    descs[2].format = kit_stencil_format(t);
    uint64_t end = 0;
    for (uint32_t i = 0; i < COUNT_OF(descs); i++) {
        rhi_requirements needs;
        OK(rhi_texture_get_requirements(t->device, &descs[i], &needs));
        descs[i].placement.offset = align_up(end, needs.alignment);
        end = descs[i].placement.offset + needs.size;
    }
    rhi_heap heap = kit_heap(t, (rhi_heap_desc){.size = end, .holds = RHI_HEAP_TARGETS});
    for (uint32_t i = 0; i < COUNT_OF(descs); i++)
        descs[i].placement.heap = heap;
    mirror pairs[2] = {kit_mirror(t, descs[1]), kit_mirror(t, descs[3])};
    rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
    rhi_cmd_begin_pass(list, &(rhi_pass_desc){.colors[0].texture = kit_target(t, list, descs[0]),
                                              .depth.texture = kit_target(t, list, descs[2])});
    rhi_cmd_end_pass(list);
    kit_run(t, list);
    for (uint32_t i = 0; i < 2; i++)
        kit_check_mirror(t, &pairs[i], RHI_STATE_SHADER_READ);
}

/* Two buffers take turns in the same memory, each copied out before the other takes it over. */
static void aliased_buffers(kit *t) {
    enum {
        SIZE = 1024,
        TURNS = 6
    };
    rhi_buffer_desc desc = {.size = SIZE, .usage = RHI_BUFFER_STORAGE};
    rhi_requirements needs;
    OK(rhi_buffer_get_requirements(t->device, &desc, &needs));
    desc.placement.heap = kit_heap(t, (rhi_heap_desc){.size = needs.size});
    rhi_buffer twins[2] = {kit_buffer(t, desc), kit_buffer(t, desc)};
    rhi_buffer results = kit_readback_buffer(t, TURNS * SIZE);
    uint32_t *words = kit_noise(t, TURNS * SIZE), work[2] = {relay_rounds(t), SIZE / 4};
    rhi_buffer seeds = kit_device_buffer(t, words, TURNS * SIZE);
    rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
    for (uint32_t turn = 0; turn < TURNS; turn++) {
        rhi_buffer buffer = twins[turn % 2];
        rhi_barrier take_over = {.buffer = buffer,
                                 .before = turn < 2 ? RHI_STATE_COMMON : RHI_STATE_COPY_SOURCE,
                                 .after = RHI_STATE_SHADER_WRITE,
                                 .discard = true};
        rhi_cmd_barriers(list, &take_over, 1);
        kit_record_job(t, list,
                       &(kit_job){"churn_from",
                                  {{.buffer = buffer}, {seeds, .offset = turn * SIZE}},
                                  RHI_BYTES(work),
                                  .x = SIZE / 256});
        rhi_cmd_buffer_barrier(list, buffer, RHI_STATE_SHADER_WRITE, RHI_STATE_COPY_SOURCE);
        rhi_cmd_buffer_barrier(list, results, RHI_STATE_COPY_DEST, RHI_STATE_COPY_DEST);
        rhi_cmd_copy_buffer(list, results, turn * SIZE, buffer, 0, SIZE);
    }
    kit_run(t, list);
    for (uint32_t i = 0; i < TURNS * SIZE / 4; i++)
        words[i] = ref_churn(words[i], work[0]);
    kit_check_buffer(t, results, words, TURNS * SIZE);
}

/* Likewise a colour target and a second target, of the variant's format. */
static void aliased_targets(kit *t) {
    enum {
        TURNS = 4
    };
    rhi_texture_desc descs[2];
    uint64_t size = 0;
    for (uint32_t i = 0; i < 2; i++) {
        descs[i] = (rhi_texture_desc){.format = i ? (rhi_format)t->variant : RHI_FORMAT_RGBA8_UNORM,
                                      .width = 64 << i,
                                      .height = 48,
                                      .usage = RHI_TEXTURE_TARGET};
        rhi_requirements needs;
        OK(rhi_texture_get_requirements(t->device, &descs[i], &needs));
        size = needs.size > size ? needs.size : size;
    }
    descs[0].placement.heap = descs[1].placement.heap =
        kit_heap(t, (rhi_heap_desc){.size = size, .holds = RHI_HEAP_TARGETS});
    rhi_texture twins[2] = {kit_texture(t, descs[0]), kit_texture(t, descs[1])}, copies[TURNS];
    rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
    for (uint32_t turn = 0; turn < TURNS; turn++) {
        rhi_texture texture = twins[turn % 2];
        bool is_depth = rhi_format_has_depth(descs[turn % 2].format);
        rhi_barrier take_over = {.texture = texture,
                                 .before = turn < 2 ? RHI_STATE_UNDEFINED : RHI_STATE_COPY_SOURCE,
                                 .after = is_depth ? RHI_STATE_DEPTH_WRITE : RHI_STATE_COLOR_TARGET,
                                 .discard = true};
        rhi_cmd_barriers(list, &take_over, 1);
        rhi_pass_desc pass = {0};
        if (is_depth)
            pass.depth = (rhi_depth_target){texture, .clear_depth = (float)(turn + 1) / 8};
        else
            pass.colors[0] = (rhi_color_target){texture, .clear = {(float)(turn + 1) / 8, 0, 0, 1}};
        rhi_cmd_begin_pass(list, &pass);
        rhi_cmd_end_pass(list);
        rhi_texture_desc unplaced = descs[turn % 2];
        unplaced.placement = (rhi_placement){{0}, 0};
        copies[turn] = kit_texture(t, unplaced);
        rhi_cmd_texture_barrier(list, texture, take_over.after, RHI_STATE_COPY_SOURCE);
        rhi_cmd_texture_barrier(list, copies[turn], RHI_STATE_UNDEFINED, RHI_STATE_COPY_DEST);
        rhi_cmd_copy_texture(list, &(rhi_texture_region){.texture = copies[turn]},
                             &(rhi_texture_region){.texture = texture});
    }
    kit_run(t, list);
    for (uint32_t turn = 0; turn < TURNS; turn++) {
        kit_step(t, "turn %u", turn);
        image expected = kit_image(t, descs[turn % 2].width, 48, RGBA((turn + 1) / 8.0, 0, 0, 1));
        kit_check_texture(t, (rhi_texture_region){.texture = copies[turn]}, RHI_STATE_COPY_DEST,
                          &expected);
    }
}

static void statistics(kit *t) {
    const uint64_t size = 3 << 20;
    rhi_memory_stats before = rhi_device_get_memory_stats(t->device);
    rhi_heap heap;
    OK(rhi_heap_create(t->device, &(rhi_heap_desc){.size = size}, &heap));
    rhi_memory_stats during = rhi_device_get_memory_stats(t->device);
    rhi_heap_destroy(t->device, heap);
    OK(rhi_device_wait_idle(t->device));
    rhi_memory_stats after = rhi_device_get_memory_stats(t->device);
    CHECK_EQUAL(during.memory[RHI_MEMORY_DEVICE].used_bytes -
                    before.memory[RHI_MEMORY_DEVICE].used_bytes,
                size);
    CHECK_EQUAL(during.live_objects, before.live_objects + 1);
    CHECK_EQUAL(after.memory[RHI_MEMORY_DEVICE].used_bytes,
                before.memory[RHI_MEMORY_DEVICE].used_bytes);
    CHECK_EQUAL(after.retiring_objects, 0);
    CHECK(after.host_bytes > 0 && t->host_blocks > 0);
}

static void impossible_heap(kit *t) {
    rhi_heap heap;
    kit_begin_messages(t);
    rhi_result result = rhi_heap_create(t->device, &(rhi_heap_desc){.size = 1ull << 50}, &heap);
    kit_end_messages(t);
    CHECK(result == RHI_ERROR_OUT_OF_MEMORY || result == RHI_ERROR_INVALID_ARGUMENT);
    CHECK_EQUAL(heap.id, 0);
    kit_check_buffer(t, kit_device_buffer(t, "still works", 12), "still works", 12);
}

/* Odd sizes wrap a small ring at ever new places, and the last two are larger than it is. */
static void upload_ring(kit *t) {
    rhi_device_desc desc = kit_device_desc(t);
    desc.upload_ring_size = 1 << 18;
    kit_replace_device(t, &desc);
    enum {
        SIZE = 1500007,
        PIECE = 13 * 997
    };
    uint8_t *data = kit_noise(t, SIZE);
    rhi_buffer buffer = kit_buffer(t, (rhi_buffer_desc){.size = SIZE});
    uint32_t offset = 0;
    for (; offset < SIZE / 2; offset += PIECE)
        OK(rhi_buffer_upload(t->device, buffer, offset, (rhi_bytes){data + offset, PIECE}));
    OK(rhi_buffer_upload(t->device, buffer, offset, (rhi_bytes){data + offset, SIZE - offset}));
    mirror pair = kit_mirror(t, (rhi_texture_desc){.width = 413, .height = 301, .mip_count = 2});
    kit_check_buffer(t, buffer, data, SIZE);
    kit_check_mirror(t, &pair, RHI_STATE_SHADER_READ);
}

static const kit_case cases[] = {
    {.name = "buffers-packed-in-a-device-heap", packed_buffers, RHI_MEMORY_DEVICE},
    {.name = "buffers-packed-in-an-upload-heap", packed_buffers, RHI_MEMORY_UPLOAD},
    {.name = "textures-packed-in-a-heap", packed_textures, RHI_HEAP_TEXTURES},
    {.name = "targets-packed-in-a-heap", packed_textures, RHI_HEAP_TARGETS},
    {.name = "multisampled-targets-packed-in-a-heap", packed_multisampled_targets},
    {.name = "several-heaps-of-each-memory", several_heaps},
    {.name = "aliased-buffers", aliased_buffers},
    {.name = "aliased-colour-targets", aliased_targets, RHI_FORMAT_RGBA16_FLOAT},
    {.name = "aliased-colour-and-depth", aliased_targets, RHI_FORMAT_D32_FLOAT},
    {.name = "statistics", statistics},
    {.name = "impossible-heap-fails-cleanly", impossible_heap},
    {.name = "uploads-wrap-a-small-ring", upload_ring},
};

KIT_STAGE(memory, "placed and aliased resources", cases);
