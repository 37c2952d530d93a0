/* Mends DXIL for vkd3d 2.1, which gets two things wrong without a word, and refuses a third.
 *
 * It keeps a phi in a variable, and assigns to that before each branch that may lead to the phi. So
 * a loop loses any value that it still needs from its last turn, as in `t = a + b; a = b; b = t`.
 * Here each phi is followed by a copy, which takes its place everywhere.
 *
 * It also drops the index of a compare-exchange in shared memory. Here each one follows an atomic
 * OR of 0 at the same place, from which hooks.c takes the pointer.
 *
 * DXC can leave behind an integer type of an odd width, which nothing uses. Here it gets 32 bits.
 */
#include "bitcode.h"
#include "host_vulkan.h"

#include <string.h>

#include <vkd3d_shader.h>

/* From LLVM 3.7's bitcode. */
enum {
    FUNCTION_BLOCK = 12,
    SYMBOL_BLOCK = 14,
    ATTACHMENT_BLOCK = 16,
    TYPE_BLOCK = 17,
    USE_LIST_BLOCK = 18,

    TYPE_COUNT = 1,
    TYPE_VOID = 2,
    TYPE_INTEGER = 7,
    TYPE_NAME = 19,
    TYPE_FUNCTION = 21,

    DECLARE_BLOCKS = 1,
    BINARY = 2,
    CAST = 3,
    RETURN = 10,
    BRANCH = 11,
    SWITCH = 12,
    UNREACHABLE = 15,
    PHI = 16,
    ALLOCATE = 19,
    LOAD = 20,
    EXTRACT = 26,
    INSERT = 27,
    COMPARE = 28,
    SELECT = 29,
    CALL = 34,
    ATOMIC = 38,
    ELEMENT_POINTER = 43,
    STORE = 44,
    COMPARE_EXCHANGE = 46,

    BINARY_XOR = 12,
    CAST_BITS = 11,
    ATOMIC_OR = 5,
    SEQUENTIAL = 6,
    ALL_THREADS = 1,
};

/* A letter for each operand: v is a value, t one that a type follows if it is defined later, s one
 * with a sign, and . anything else. Those after a * repeat. A leading = marks a result. */
static const char *const forms[] = {
    [BINARY] = "=tv*.",  [CAST] = "=t*.",
    [RETURN] = "*t",     [BRANCH] = "..v*.",
    [SWITCH] = ".v*.",   [UNREACHABLE] = "*.",
    [PHI] = "=.*s.",     [ALLOCATE] = "=*.",
    [LOAD] = "=t*.",     [EXTRACT] = "=t*.",
    [INSERT] = "=tt*.",  [COMPARE] = "=tv*.",
    [SELECT] = "=tvt*.", [CALL] = "=...t*v",
    [ATOMIC] = "=tv*.",  [ELEMENT_POINTER] = "=..*t",
    [STORE] = "tt*.",    [COMPARE_EXCHANGE] = "=ttv*.",
};

/* An operand counts back from the next result. So only the results of a function's instructions are
 * numbered here, and its constants and the module's values are below 0. */
typedef struct mender {
    const bitcode *in;
    bitcode out;
    bool *is_void;    /* by type: whether it is void, or a function that returns that */
    int64_t *values;  /* by old number: the new one */
    uint64_t *places; /* likewise for instructions */
    size_t type_count;
    int64_t value_count, old_next, new_next;
    uint64_t instruction_count;
    bool has_changed, has_failed;
} mender;

static const uint64_t *next_entry(const uint64_t *at) {
    return at + 2 + at[1];
}

static const uint64_t *after_block(const uint64_t *at) {
    for (at = next_entry(at); at[0] != BITCODE_END;)
        at = at[0] == BITCODE_ENTER ? after_block(at) : next_entry(at);
    return next_entry(at);
}

static void add(mender *with, const uint64_t *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        rhi_d3d12_bitcode_add(&with->out, words[i]);
}

static bool is_void(const mender *with, uint64_t type) {
    return type < with->type_count && with->is_void[type];
}

static void read_types(mender *with, const uint64_t *block) {
    for (const uint64_t *at = next_entry(block); at[0] < BITCODE_ENTER; at = next_entry(at)) {
        bool returns_void = at[0] == TYPE_FUNCTION && at[1] > 1 && is_void(with, at[3]);
        if (at[0] != TYPE_COUNT && at[0] != TYPE_NAME)
            with->is_void[with->type_count++] = at[0] == TYPE_VOID || returns_void;
    }
}

static const char *form_of(const uint64_t *at) {
    return at[0] < COUNT_OF(forms) ? forms[at[0]] : NULL;
}

static bool has_result(const mender *with, const uint64_t *at) {
    return *form_of(at) == '=' && !(at[0] == CALL && at[1] > 2 && is_void(with, at[4]));
}

static int64_t count_phis(const uint64_t *at) {
    int64_t count = 0;
    for (; at[0] == PHI; at = next_entry(at))
        count++;
    return count;
}

/* False if the function has an instruction that is not known here. */
static bool renumber(mender *with, const uint64_t *function) {
    int64_t added = 0, phis_left = 0;
    with->value_count = 0;
    with->instruction_count = 0;
    for (const uint64_t *at = next_entry(function); at[0] != BITCODE_END;) {
        if (at[0] == BITCODE_ENTER || at[0] == DECLARE_BLOCKS) {
            at = at[0] == BITCODE_ENTER ? after_block(at) : next_entry(at);
            continue;
        }
        if (!form_of(at) || (at[0] == PHI && !at[1]) || (at[0] == COMPARE_EXCHANGE && at[1] < 3))
            return false;
        if (at[0] == PHI && !phis_left)
            added += phis_left = count_phis(at);
        phis_left -= at[0] == PHI;
        added += at[0] == COMPARE_EXCHANGE ? 2 : 0;
        with->places[with->instruction_count] = with->instruction_count + (uint64_t)added;
        with->instruction_count++;
        if (has_result(with, at)) {
            with->values[with->value_count] = with->value_count + added;
            with->value_count++;
        }
        at = next_entry(at);
    }
    with->has_changed |= added > 0;
    return true;
}

/* How far back a value now is, given how far it was. */
static int64_t new_distance(mender *with, int64_t distance) {
    int64_t old = with->old_next - distance;
    with->has_failed |= old >= with->value_count;
    return with->new_next - (old < 0 || old >= with->value_count ? old : with->values[old]);
}

static void write_instruction(mender *with, const uint64_t *at) {
    add(with, at, 2);
    const char *form = form_of(at), *letter = form + (*form == '=');
    for (uint64_t i = 0; i < at[1]; i++, letter++) {
        letter = *letter && *letter != '*' ? letter : strchr(form, '*') + 1;
        uint64_t operand = at[2 + i];
        if (*letter == 's') {
            int64_t size = (int64_t)(operand >> 1 & INT32_MAX);
            int64_t distance = new_distance(with, operand & 1 ? -size : size);
            operand = (uint64_t)(distance < 0 ? -2 * distance + 1 : 2 * distance);
        } else if (*letter != '.') {
            operand = (uint32_t)new_distance(with, (int32_t)operand);
        }
        add(with, &operand, 1);
        if (*letter == 't' && (int32_t)operand <= 0 && i + 1 < at[1])
            add(with, &at[2 + ++i], 1);
    }
    with->old_next += has_result(with, at);
    with->new_next += has_result(with, at);
}

/* Returns the entry after them. */
static const uint64_t *write_phis(mender *with, const uint64_t *first) {
    uint64_t count = (uint64_t)count_phis(first);
    const uint64_t *at;
    for (at = first; at[0] == PHI; at = next_entry(at))
        write_instruction(with, at);
    for (at = first; at[0] == PHI; at = next_entry(at), with->new_next++)
        add(with, (uint64_t[]){CAST, 3, count, at[2], CAST_BITS}, 5);
    return at;
}

static void mark_compare_exchange(mender *with, const uint64_t *at) {
    int64_t pointer = new_distance(with, (int32_t)at[2]),
            value = new_distance(with, (int32_t)at[3]);
    with->has_failed |= pointer <= 0 || value <= 0;
    add(with, (uint64_t[]){BINARY, 3, (uint64_t)value, (uint64_t)value, BINARY_XOR}, 5);
    add(with,
        (uint64_t[]){ATOMIC, 6, (uint64_t)pointer + 1, 1, ATOMIC_OR, 0, SEQUENTIAL, ALL_THREADS},
        8);
    with->new_next += 2;
}

/* Names and the order of uses go by the old numbers, and nothing needs them. */
static void write_inner_block(mender *with, const uint64_t *block) {
    if (block[2] == SYMBOL_BLOCK || block[2] == USE_LIST_BLOCK)
        return;
    for (const uint64_t *at = block, *end = after_block(block); at < end; at = next_entry(at)) {
        add(with, at, 2 + at[1]);
        if (block[2] == ATTACHMENT_BLOCK && at[0] < BITCODE_ENTER && at[1] % 2 &&
            at[2] < with->instruction_count && !with->out.lacks_memory)
            with->out.words[with->out.count - at[1]] = with->places[at[2]];
    }
}

static void write_function(mender *with, const uint64_t *function) {
    with->old_next = with->new_next = 0;
    add(with, function, 3);
    const uint64_t *at = next_entry(function);
    while (at[0] != BITCODE_END) {
        if (at[0] == BITCODE_ENTER) {
            write_inner_block(with, at);
            at = after_block(at);
        } else if (at[0] == PHI) {
            at = write_phis(with, at);
        } else {
            if (at[0] == COMPARE_EXCHANGE)
                mark_compare_exchange(with, at);
            if (at[0] == DECLARE_BLOCKS)
                add(with, at, 2 + at[1]);
            else
                write_instruction(with, at);
            at = next_entry(at);
        }
    }
    add(with, at, 2);
}

static bool is_odd_integer(const uint64_t *type) {
    return type[0] == TYPE_INTEGER && type[1] == 1 && type[2] != 1 && type[2] != 8 &&
           type[2] != 16 && type[2] != 32 && type[2] != 64;
}

/* Returns the entry after the last type. */
static const uint64_t *write_types(mender *with, const uint64_t *block) {
    const uint64_t *at = block;
    do {
        with->has_changed |= is_odd_integer(at);
        add(with, is_odd_integer(at) ? (const uint64_t[]){TYPE_INTEGER, 1, 32} : at, 2 + at[1]);
        at = next_entry(at);
    } while (at[0] < BITCODE_ENTER);
    return at;
}

static void mend_module(mender *with) {
    const uint64_t *at = with->in->words, *end = at + with->in->count;
    while (at < end && !with->has_failed) {
        if (at[0] == BITCODE_ENTER && at[2] == TYPE_BLOCK) {
            read_types(with, at);
            at = write_types(with, at);
        } else if (at[0] == BITCODE_ENTER && at[2] == FUNCTION_BLOCK) {
            with->has_failed = !renumber(with, at);
            if (!with->has_failed)
                write_function(with, at);
            at = after_block(at);
        } else {
            add(with, at, 2 + at[1]);
            at = next_entry(at);
        }
    }
}

/* ---- The container -------------------------------------------------------------------------- */

typedef struct program_header {
    uint32_t version, word_count;
    uint32_t magic, dxil_version, bitcode_offset, bitcode_size; /* the offset is from `magic` */
} program_header;

/* Gives memory of the host's with the new section in `mended`, unless it is to stay as it is. */
static HRESULT mend_section(const rhi_host *host, struct vkd3d_shader_code section,
                            struct vkd3d_shader_code *mended) {
    program_header header;
    if (section.size < sizeof header)
        return S_OK;
    memcpy(&header, section.code, sizeof header);
    uint64_t start = offsetof(program_header, magic) + (uint64_t)header.bitcode_offset;
    if (start + header.bitcode_size > section.size)
        return S_OK;
    bitcode in = {.host = host};
    mender with = {.in = &in, .out = {.host = host}};
    bool has_memory = true;
    if (rhi_d3d12_bitcode_read((rhi_bytes){(const char *)section.code + start, header.bitcode_size},
                               &in)) {
        size_t most_entries = in.count / 2;
        has_memory = (with.is_void = host->allocate(host, most_entries * sizeof(bool))) != NULL &&
                     (with.values = host->allocate(host, most_entries * sizeof(int64_t))) != NULL &&
                     (with.places = host->allocate(host, most_entries * sizeof(uint64_t))) != NULL;
        if (has_memory)
            mend_module(&with);
    }
    has_memory &= !in.lacks_memory && !with.out.lacks_memory;
    if (has_memory && with.has_changed && !with.has_failed) {
        header.bitcode_offset = sizeof header - offsetof(program_header, magic);
        header.bitcode_size = (uint32_t)rhi_d3d12_bitcode_write(&with.out, NULL);
        header.word_count = (uint32_t)(sizeof header + header.bitcode_size) / 4;
        uint8_t *bytes = host->allocate(host, sizeof header + header.bitcode_size);
        has_memory = bytes != NULL;
        if (bytes) {
            memcpy(bytes, &header, sizeof header);
            rhi_d3d12_bitcode_write(&with.out, bytes + sizeof header);
            *mended = (struct vkd3d_shader_code){bytes, sizeof header + header.bitcode_size};
        }
    }
    host->free(host, with.is_void);
    host->free(host, with.values);
    host->free(host, with.places);
    host->free(host, with.out.words);
    host->free(host, in.words);
    return has_memory ? S_OK : E_OUTOFMEMORY;
}

HRESULT rhi_d3d12_mend_dxil(const rhi_host *host, D3D12_SHADER_BYTECODE *code,
                            struct vkd3d_shader_code *mended) {
    const struct vkd3d_shader_code given = {code->pShaderBytecode, code->BytecodeLength};
    struct vkd3d_shader_dxbc_desc parts;
    int parsed = given.size ? vkd3d_shader_parse_dxbc(&given, 0, &parts, NULL) : VKD3D_ERROR;
    if (parsed < 0)
        return parsed == VKD3D_ERROR_OUT_OF_MEMORY ? E_OUTOFMEMORY : S_OK;
    HRESULT status = S_OK;
    struct vkd3d_shader_code section = {0};
    for (uint32_t i = 0; i < parts.section_count && !section.code && SUCCEEDED(status); i++) {
        if (memcmp(&parts.sections[i].tag, "DXIL", 4) == 0)
            status = mend_section(host, parts.sections[i].data, &section);
        if (section.code)
            parts.sections[i].data = section;
    }
    if (section.code &&
        vkd3d_shader_serialize_dxbc(parts.section_count, parts.sections, mended, NULL) < 0)
        status = E_OUTOFMEMORY;
    if (mended->code)
        *code = (D3D12_SHADER_BYTECODE){mended->code, mended->size};
    host->free(host, (void *)section.code);
    vkd3d_shader_free_dxbc(&parts);
    return status;
}
