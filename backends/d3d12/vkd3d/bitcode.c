#include "bitcode.h"

#include <string.h>

#define MAGIC 0xdec04342u

/* From LLVM's "Bitcode File Format". */
enum {
    END_BLOCK,
    ENTER_SUBBLOCK,
    DEFINE_ABBREV,
    UNABBREV_RECORD,
    FIRST_ABBREV,

    LITERAL = 0,
    FIXED = 1,
    VBR = 2,
    ARRAY = 3,
    CHAR6 = 4,

    BLOCKINFO_BLOCK = 0,
    SETBID = 1,
    PLAIN_WIDTH = 2, /* of abbreviation ids, where none is defined */

    MAX_DEPTH = 8,
    MAX_ABBREVS = 128,
};

void rhi_d3d12_bitcode_add(bitcode *list, uint64_t word) {
    if (list->count == list->capacity && !list->lacks_memory) {
        size_t capacity = 4 * list->capacity + 4096;
        uint64_t *words = list->host->allocate(list->host, capacity * sizeof *words);
        list->lacks_memory = !words;
        if (words) {
            if (list->words)
                memcpy(words, list->words, list->count * sizeof *words);
            list->host->free(list->host, list->words);
            list->words = words;
            list->capacity = capacity;
        }
    }
    if (!list->lacks_memory)
        list->words[list->count++] = word;
}

/* ---- Reading -------------------------------------------------------------------------------- */

/* An abbreviation is kept as the place of its definition, and read again at each use. */
typedef struct cursor {
    const uint8_t *bytes;
    size_t bit, end;
    bool has_failed;
} cursor;

typedef struct reader {
    cursor at;
    bitcode *list;
    struct {
        uint64_t block;
        size_t bit;
    } shared[MAX_ABBREVS]; /* those of the BLOCKINFO block */
    uint32_t shared_count;
} reader;

static uint64_t read_fixed(cursor *at, uint64_t width) {
    at->has_failed |= width > 64 || width > at->end - at->bit;
    uint64_t value = 0;
    for (uint64_t i = 0; i < width && !at->has_failed; i++, at->bit++)
        value |= (uint64_t)(at->bytes[at->bit / 8] >> at->bit % 8 & 1) << i;
    return value;
}

static uint64_t read_vbr(cursor *at, uint64_t width) {
    at->has_failed |= width < 2 || width > 32;
    uint64_t value = 0;
    for (uint64_t shift = 0; shift < 64 && !at->has_failed; shift += width - 1) {
        uint64_t chunk = read_fixed(at, width), more = 1ull << (width - 1);
        value |= (chunk & (more - 1)) << shift;
        if (!(chunk & more))
            return value;
    }
    at->has_failed = true;
    return 0;
}

typedef struct encoding {
    uint64_t kind, value;
} encoding;

static encoding read_encoding(cursor *at) {
    if (read_fixed(at, 1))
        return (encoding){LITERAL, read_vbr(at, 8)};
    uint64_t kind = read_fixed(at, 3);
    at->has_failed |= kind < FIXED || kind > CHAR6;
    return (encoding){kind, kind == FIXED || kind == VBR ? read_vbr(at, 5) : 0};
}

static uint64_t read_value(cursor *at, encoding as) {
    static const char letters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
    switch (as.kind) {
    case LITERAL: return as.value;
    case FIXED: return read_fixed(at, as.value);
    case CHAR6: return (uint64_t)letters[read_fixed(at, 6)];
    default: return read_vbr(at, as.value);
    }
}

static void read_array(reader *from, encoding as) {
    uint64_t count = read_vbr(&from->at, 6);
    from->at.has_failed |= count > from->at.end - from->at.bit;
    while (count-- && !from->at.has_failed)
        rhi_d3d12_bitcode_add(from->list, read_value(&from->at, as));
}

/* `definition` is where its abbreviation is, or 0. */
static void read_record(reader *from, size_t definition) {
    bitcode *list = from->list;
    size_t start = list->count;
    cursor form = {from->at.bytes, definition, from->at.end, false};
    uint64_t count = definition ? read_vbr(&form, 5) : 1;
    encoding code = definition ? read_encoding(&form) : (encoding){VBR, 6};
    rhi_d3d12_bitcode_add(list, read_value(&from->at, code) & UINT32_MAX);
    rhi_d3d12_bitcode_add(list, 0);
    if (!definition)
        read_array(from, code);
    for (uint64_t i = 1; i < count && !from->at.has_failed; i++) {
        encoding as = read_encoding(&form);
        if (as.kind == ARRAY) {
            read_array(from, read_encoding(&form));
            break;
        }
        rhi_d3d12_bitcode_add(list, read_value(&from->at, as));
    }
    from->at.has_failed |= form.has_failed || list->lacks_memory;
    if (!list->lacks_memory)
        list->words[start + 1] = list->count - start - 2;
}

static size_t skip_definition(cursor *at) {
    size_t start = at->bit;
    for (uint64_t count = read_vbr(at, 5); count && !at->has_failed; count--)
        read_encoding(at);
    return start;
}

static void align(cursor *at) {
    read_fixed(at, -at->bit % 32);
}

static void read_block(reader *from, uint32_t depth) {
    cursor *at = &from->at;
    bitcode *list = from->list;
    uint64_t block = read_vbr(at, 8), width = read_vbr(at, 4), described = 0, id;
    align(at);
    read_fixed(at, 32);
    size_t abbrevs[MAX_ABBREVS], count = 0, start = list->count;
    for (uint32_t i = 0; i < from->shared_count; i++)
        if (from->shared[i].block == block)
            abbrevs[count++] = from->shared[i].bit;
    rhi_d3d12_bitcode_add(list, BITCODE_ENTER);
    rhi_d3d12_bitcode_add(list, 1);
    rhi_d3d12_bitcode_add(list, block);
    while (!at->has_failed && (id = read_fixed(at, width)) != END_BLOCK) {
        size_t record = list->count;
        if (id == ENTER_SUBBLOCK && depth < MAX_DEPTH) {
            read_block(from, depth + 1);
        } else if (id == DEFINE_ABBREV && block == BLOCKINFO_BLOCK &&
                   from->shared_count < MAX_ABBREVS) {
            from->shared[from->shared_count].block = described;
            from->shared[from->shared_count++].bit = skip_definition(at);
        } else if (id == DEFINE_ABBREV && count < MAX_ABBREVS) {
            abbrevs[count++] = skip_definition(at);
        } else if (id >= UNABBREV_RECORD && id < FIRST_ABBREV + count) {
            read_record(from, id == UNABBREV_RECORD ? 0 : abbrevs[id - FIRST_ABBREV]);
            if (list->count > record + 2 && list->words[record] == SETBID)
                described = list->words[record + 2];
        } else {
            at->has_failed = true;
        }
    }
    align(at);
    rhi_d3d12_bitcode_add(list, BITCODE_END);
    rhi_d3d12_bitcode_add(list, 0);
    if (block == BLOCKINFO_BLOCK) /* nothing is written with abbreviations */
        list->count = start;
}

bool rhi_d3d12_bitcode_read(rhi_bytes bytes, bitcode *list) {
    reader from = {.at = {bytes.data, 0, 8 * bytes.size, false}, .list = list};
    if (read_fixed(&from.at, 32) != MAGIC || read_fixed(&from.at, PLAIN_WIDTH) != ENTER_SUBBLOCK)
        return false;
    read_block(&from, 1);
    return !from.at.has_failed && !list->lacks_memory;
}

/* ---- Writing -------------------------------------------------------------------------------- */

static size_t write_fixed(uint8_t *out, size_t bit, uint64_t value, uint32_t width) {
    for (uint32_t i = 0; out && i < width; i++)
        out[(bit + i) / 8] |= (uint8_t)((value >> i & 1) << (bit + i) % 8);
    return bit + width;
}

static size_t write_vbr(uint8_t *out, size_t bit, uint64_t value, uint32_t width) {
    const uint64_t more = 1ull << (width - 1);
    for (; value >= more; value >>= width - 1)
        bit = write_fixed(out, bit, value | more, width);
    return write_fixed(out, bit, value, width);
}

static size_t aligned(size_t bit) {
    return (bit + 31) / 32 * 32;
}

size_t rhi_d3d12_bitcode_write(const bitcode *list, uint8_t *out) {
    size_t bit = write_fixed(out, 0, MAGIC, 32), starts[MAX_DEPTH] = {0}, depth = 0;
    for (const uint64_t *at = list->words; at < list->words + list->count; at += 2 + at[1]) {
        if (at[0] == BITCODE_ENTER) {
            bit = write_vbr(out, write_fixed(out, bit, ENTER_SUBBLOCK, PLAIN_WIDTH), at[2], 8);
            bit = starts[depth++] = aligned(write_vbr(out, bit, PLAIN_WIDTH, 4)) + 32;
        } else if (at[0] == BITCODE_END && depth) {
            bit = aligned(write_fixed(out, bit, END_BLOCK, PLAIN_WIDTH));
            size_t start = starts[--depth];
            write_fixed(out, start - 32, (bit - start) / 32, 32);
        } else {
            bit = write_fixed(out, bit, UNABBREV_RECORD, PLAIN_WIDTH);
            for (uint64_t i = 0; i < 2 + at[1]; i++)
                bit = write_vbr(out, bit, at[i], 6);
        }
    }
    return bit / 8;
}
