/* The file around the calls: its signature, blocks and checksums. */
#include <stdlib.h>
#include <string.h>

#include "codec.h"

enum {
    /* Of a block's header, after the marker. */
    SIZE_AT = 1,
    CALLS_CHECKSUM_AT = 9,
    HEADER_CHECKSUM_AT = 17,
    SMALLEST_READ = 1 << 16,
};

static const char wrong_checksum[] = "it is cut off or damaged: its checksum is wrong";
static const char past_the_end[] = "it is damaged: bytes follow its end";

static uint64_t load_u64(const uint8_t *bytes) {
    uint64_t value = 0;
    for (int i = 0; i < 8; i++)
        value |= (uint64_t)bytes[i] << 8 * i;
    return value;
}

static void store_u64(uint8_t *bytes, uint64_t value) {
    for (int i = 0; i < 8; i++)
        bytes[i] = (uint8_t)(value >> 8 * i);
}

/* The offset is part of it, so that a block which is missing or out of place is noticed. */
static uint64_t header_checksum(const uint8_t *header, uint64_t offset) {
    return rhi_hash(RHI_HASH_SEED + offset, header, HEADER_CHECKSUM_AT);
}

void rhi_capture_make_header(uint8_t header[RHI_CAPTURE_HEADER_SIZE], uint64_t offset,
                             rhi_bytes calls) {
    header[0] = RHI_CAPTURE_BLOCK_MARKER;
    store_u64(header + SIZE_AT, calls.size);
    store_u64(header + CALLS_CHECKSUM_AT, rhi_hash(RHI_HASH_SEED, calls.data, calls.size));
    store_u64(header + HEADER_CHECKSUM_AT, header_checksum(header, offset));
}

uint64_t rhi_capture_block_size(const uint8_t header[RHI_CAPTURE_HEADER_SIZE]) {
    return load_u64(header + SIZE_AT);
}

static const char *signature_problem(rhi_bytes file) {
    const uint8_t *data = file.data;
    if (file.size < RHI_CAPTURE_MAGIC_SIZE ||
        memcmp(data, RHI_CAPTURE_MAGIC, RHI_CAPTURE_VERSION_AT) != 0 ||
        !data[RHI_CAPTURE_VERSION_AT])
        return "it is not a capture";
    return data[RHI_CAPTURE_VERSION_AT] > RHI_CAPTURE_VERSION
               ? "it is of a later version of the format; use a newer Lantern"
               : NULL;
}

static bool is_whole_block(const uint8_t *block, size_t room) {
    return room >= RHI_CAPTURE_HEADER_SIZE &&
           rhi_capture_block_size(block) <= room - RHI_CAPTURE_HEADER_SIZE;
}

/* In as much of it as there is. The header's own checksum tells a wrong size from a cut. */
static const char *block_problem(const uint8_t *block, size_t room, uint64_t offset) {
    if ((room && *block != RHI_CAPTURE_BLOCK_MARKER) ||
        (room >= RHI_CAPTURE_HEADER_SIZE &&
         load_u64(block + HEADER_CHECKSUM_AT) != header_checksum(block, offset)))
        return "it is damaged: the header of a block is wrong";
    if (is_whole_block(block, room) && load_u64(block + CALLS_CHECKSUM_AT) !=
                                           rhi_hash(RHI_HASH_SEED, block + RHI_CAPTURE_HEADER_SIZE,
                                                    (size_t)rhi_capture_block_size(block)))
        return "it is damaged: the checksum of the block that starts here is wrong";
    return NULL;
}

/* ---- A whole file in memory ---- */

static const char *blocks_problem(rhi_bytes file, size_t *position) {
    for (*position = RHI_CAPTURE_MAGIC_SIZE;;) {
        const uint8_t *block = (const uint8_t *)file.data + *position;
        const char *problem = block_problem(block, file.size - *position, *position);
        if (problem || !is_whole_block(block, file.size - *position))
            return problem;
        *position += RHI_CAPTURE_HEADER_SIZE + (size_t)rhi_capture_block_size(block);
        if (!rhi_capture_block_size(block))
            return *position < file.size ? past_the_end : NULL;
    }
}

static void check_file(rhi_capture_reader *reader) {
    const uint8_t *data = reader->file.data;
    size_t end = reader->file.size - RHI_CAPTURE_CHECKSUM_SIZE;
    reader->problem = signature_problem(reader->file);
    if (!reader->problem && data[RHI_CAPTURE_VERSION_AT] > 1)
        reader->problem = blocks_problem(reader->file, &reader->position);
    else if (!reader->problem && (end < RHI_CAPTURE_MAGIC_SIZE ||
                                  load_u64(data + end) != rhi_hash(RHI_HASH_SEED, data, end)))
        reader->problem = wrong_checksum;
    if (!reader->problem)
        reader->position = RHI_CAPTURE_MAGIC_SIZE;
}

/* Steps over a block's header. Returns whether a call follows. */
static bool reach_call(rhi_capture_reader *reader) {
    const uint8_t *next = (const uint8_t *)reader->file.data + reader->position;
    size_t room = reader->file.size - reader->position;
    if (room && *next != RHI_CAPTURE_BLOCK_MARKER)
        return true;
    reader->is_cut_off = !is_whole_block(next, room);
    if (reader->is_cut_off || !rhi_capture_block_size(next))
        return false;
    reader->position += RHI_CAPTURE_HEADER_SIZE;
    return true;
}

rhi_result rhi_capture_read(rhi_capture_reader *reader, rhi_call *call) {
    memset(call, 0, sizeof *call);
    if (!reader->position && !reader->problem && !reader->piece_version)
        check_file(reader);
    if (reader->problem)
        return RHI_ERROR_BAD_DATA;
    size_t size = reader->file.size;
    if (reader->piece_version) {
        if (reader->position < size)
            rhi_capture_decode(reader, reader->piece_version, size, call);
    } else {
        uint32_t version = ((const uint8_t *)reader->file.data)[RHI_CAPTURE_VERSION_AT];
        if (version == 1)
            rhi_capture_decode(reader, version, size - RHI_CAPTURE_CHECKSUM_SIZE, call);
        else if (reach_call(reader))
            rhi_capture_decode(reader, version, size, call);
    }
    return reader->problem ? RHI_ERROR_BAD_DATA : RHI_OK;
}

/* ---- A stream. Its buffer holds the file from `state.offset` on. ---- */

static rhi_result fail_at(rhi_capture_stream *stream, uint64_t offset, const char *problem) {
    stream->offset = offset;
    stream->problem = problem;
    return RHI_ERROR_BAD_DATA;
}

/* Gives fewer bytes only at the end of the file. Memory follows what arrives, not what is asked. */
static rhi_result fill(rhi_capture_stream *stream, uint64_t wanted) {
    while (stream->state.size < wanted) {
        if (stream->state.size == stream->state.capacity) {
            size_t capacity = RHI_MAX(2 * stream->state.capacity, SMALLEST_READ);
            uint8_t *larger = realloc(stream->state.bytes, capacity);
            if (!larger) {
                fail_at(stream, stream->state.offset, "out of memory");
                return RHI_ERROR_OUT_OF_MEMORY;
            }
            stream->state.bytes = larger;
            stream->state.capacity = capacity;
        }
        size_t asked = (size_t)RHI_MIN(wanted, stream->state.capacity) - stream->state.size;
        size_t given = stream->read(stream->user, stream->state.bytes + stream->state.size, asked);
        stream->state.size += given;
        if (!given)
            break;
    }
    return RHI_OK;
}

static void drop(rhi_capture_stream *stream, size_t size) {
    if (stream->state.version == 1)
        stream->state.checksum = rhi_hash(stream->state.checksum, stream->state.bytes, size);
    stream->state.size -= size;
    stream->state.offset += size;
    memmove(stream->state.bytes, stream->state.bytes + size, stream->state.size);
}

static rhi_result read_signature(rhi_capture_stream *stream) {
    RHI_TRY(fill(stream, RHI_CAPTURE_MAGIC_SIZE));
    const char *problem = signature_problem((rhi_bytes){stream->state.bytes, stream->state.size});
    if (problem)
        return fail_at(stream, 0, problem);
    stream->state.version = stream->state.bytes[RHI_CAPTURE_VERSION_AT];
    stream->state.checksum = RHI_HASH_SEED;
    stream->state.used = RHI_CAPTURE_MAGIC_SIZE;
    return RHI_OK;
}

static rhi_result read_block(rhi_capture_stream *stream, rhi_bytes *calls) {
    uint64_t offset = stream->state.offset;
    RHI_TRY(fill(stream, RHI_CAPTURE_HEADER_SIZE));
    const char *problem = block_problem(stream->state.bytes, stream->state.size, offset);
    uint64_t size = 0;
    if (!problem && stream->state.size == RHI_CAPTURE_HEADER_SIZE) {
        size = rhi_capture_block_size(stream->state.bytes);
        /* Nothing may follow the empty block. */
        RHI_TRY(fill(stream, RHI_CAPTURE_HEADER_SIZE + (size ? RHI_MIN(size, INT64_MAX) : 1)));
        problem = block_problem(stream->state.bytes, stream->state.size, offset);
    }
    if (problem)
        return fail_at(stream, offset, problem);
    stream->is_cut_off = !is_whole_block(stream->state.bytes, stream->state.size);
    if (stream->is_cut_off)
        return RHI_OK;
    stream->offset = offset + RHI_CAPTURE_HEADER_SIZE;
    stream->state.used = RHI_CAPTURE_HEADER_SIZE + (size_t)size;
    *calls = (rhi_bytes){stream->state.bytes + RHI_CAPTURE_HEADER_SIZE, (size_t)size};
    return stream->state.size > stream->state.used ? fail_at(stream, stream->offset, past_the_end)
                                                   : RHI_OK;
}

/* Version 1 has one checksum, in its last bytes. */
static rhi_result check_to_the_end(rhi_capture_stream *stream) {
    do {
        drop(stream, stream->state.size - RHI_MIN(stream->state.size, RHI_CAPTURE_CHECKSUM_SIZE));
        RHI_TRY(fill(stream, SMALLEST_READ));
    } while (stream->state.size > RHI_CAPTURE_CHECKSUM_SIZE);
    bool is_right = stream->state.size == RHI_CAPTURE_CHECKSUM_SIZE &&
                    load_u64(stream->state.bytes) == stream->state.checksum;
    return is_right ? RHI_OK : fail_at(stream, 0, wrong_checksum);
}

/* It has no blocks either, so the end of a piece is found by decoding calls. */
static rhi_result read_version_1(rhi_capture_stream *stream, rhi_bytes *calls) {
    size_t position = 0;
    bool is_in_list = false;
    rhi_capture_reader reader;
    for (;;) {
        size_t size = stream->state.size;
        reader = (rhi_capture_reader){.file = {stream->state.bytes, size}, .position = position};
        rhi_call call = {0};
        size_t end = size - RHI_MIN(size, RHI_CAPTURE_CHECKSUM_SIZE);
        rhi_capture_decode(&reader, 1, end, &call);
        if (reader.problem == rhi_capture_unfinished_call) {
            RHI_TRY(fill(stream, 2 * (uint64_t)size + SMALLEST_READ));
            if (stream->state.size > size)
                continue;
        }
        position = reader.position;
        is_in_list =
            call.type == RHI_CALL_LIST_BEGIN || (is_in_list && call.type != RHI_CALL_SUBMIT);
        /* At half the buffer or more, moving the rest down costs no more than decoding did. */
        if (call.type == RHI_CALL_END || (!is_in_list && position >= size / 2))
            break;
    }
    stream->offset = stream->state.offset;
    if (reader.problem || !position) {
        RHI_TRY(check_to_the_end(stream));
        return reader.problem ? fail_at(stream, stream->offset + position, reader.problem) : RHI_OK;
    }
    stream->state.used = position;
    *calls = (rhi_bytes){stream->state.bytes, position};
    return RHI_OK;
}

rhi_result rhi_capture_stream_next(rhi_capture_stream *stream, rhi_capture_reader *piece) {
    piece->file = (rhi_bytes){0};
    piece->position = 0;
    if (stream->problem)
        return RHI_ERROR_BAD_DATA;
    if (!stream->state.version)
        RHI_TRY(read_signature(stream));
    piece->piece_version = stream->state.version;
    if (stream->state.has_ended)
        return RHI_OK;
    drop(stream, stream->state.used);
    RHI_TRY((stream->state.version == 1 ? read_version_1 : read_block)(stream, &piece->file));
    stream->state.has_ended = !piece->file.size;
    return RHI_OK;
}

void rhi_capture_stream_close(rhi_capture_stream *stream) {
    free(stream->state.bytes);
    *stream = (rhi_capture_stream){0};
}
