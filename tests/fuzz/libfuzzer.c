// libFuzzer's entry points, with mutations that keep a file readable enough to get far.
#include "fuzz.h"

#include "base/array.h"
#include "base/text.h"

#include <rhi/capture.h>

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

enum {
    THOROUGH_ONE_IN = 64,
    LONGEST_PIECE = 256,
};

typedef struct mutation {
    uint8_t *data;
    size_t size, capacity;
    uint64_t random;
} mutation;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    // A finding of a thorough run shows again in fuzz-replay, where every run is.
    static size_t runs;
    fuzz_run(fuzz_chosen_target(), data, size, runs++ % THOROUGH_ONE_IN == 0);
    return 0;
}

static size_t below(mutation *self, size_t end) {
    self->random = self->random * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(self->random >> 33) % end;
}

static bool replace(mutation *self, size_t start, size_t end, const void *piece, size_t size) {
    if (self->size - (end - start) + size > self->capacity)
        return false;
    memmove(self->data + start + size, self->data + end, self->size - end);
    memcpy(self->data + start, piece, size);
    self->size += size - (end - start);
    return true;
}

static bool replace_number(mutation *self) {
    static const char *const numbers[] = {
        "0",     "1",          "2",          "3",          "4",     "7",    "16",    "-1",
        "255",   "256",        "65535",      "65536",      "1e9",   "-1e9", "3e38",  "-3e38",
        "1e-38", "2147483647", "4294967295", "4294967296", "1e-45", "nan",  "1e999", "0.5"};
    size_t start = below(self, self->size);
    while (start < self->size && !ln_is_digit((char)self->data[start]))
        start++;
    size_t end = start;
    while (end < self->size && (ln_is_digit((char)self->data[end]) || self->data[end] == '.'))
        end++;
    const char *number = numbers[below(self, LN_COUNT_OF(numbers))];
    return end > start && replace(self, start, end, number, strlen(number));
}

static size_t next_line(const mutation *self, size_t at) {
    while (at < self->size && self->data[at++] != '\n')
        continue;
    return at;
}

// Drops a line, or copies it elsewhere.
static bool move_line(mutation *self) {
    uint8_t line[LONGEST_PIECE];
    size_t start = next_line(self, below(self, self->size)), end = next_line(self, start);
    if (end - start > sizeof line || below(self, 2))
        return replace(self, start, end, "", 0);
    memcpy(line, self->data + start, end - start);
    size_t place = next_line(self, below(self, self->size));
    return replace(self, place, place, line, end - start);
}

// Most of a capture is shader code, which a change only damages, so this works on short calls.
static bool change_call(mutation *self) {
    fuzz_mend_capture(self->data, self->size);
    rhi_capture_reader reader = {.file = {self->data, self->size}};
    rhi_call call;
    size_t start = 0, end = 0, place = 0, seen = 0;
    for (size_t at = 0; rhi_capture_read(&reader, &call) == RHI_OK && call.type != RHI_CALL_END;
         at = reader.position) {
        if (!at || reader.position - at > LONGEST_PIECE)
            continue;
        if (below(self, ++seen) == 0)
            start = at, end = reader.position;
        if (below(self, seen) == 0)
            place = at;
    }
    if (!seen)
        return false;
    uint8_t piece[2 * LONGEST_PIECE];
    size_t size = end - start;
    memcpy(piece, self->data + start, size);
    size_t field = start + below(self, size);
    switch (below(self, 8)) {
    case 0: return replace(self, start, end, "", 0);
    case 1: return replace(self, place, place, piece, size);
    case 2: return replace(self, start, end, piece, LLVMFuzzerMutate(piece, size, sizeof piece));
    case 3: // a number of up to 64 bits
        size = below(self, 10);
        memset(piece, below(self, 2) ? 0xff : 0x80, size);
        piece[size] = (uint8_t)below(self, 128);
        return replace(self, field, field + 1, piece, size + 1);
    default: self->data[field] = (uint8_t)below(self, below(self, 2) ? 12 : 128); return true;
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    mutation self = {data, size, capacity, seed};
    fuzz_syntax syntax = size ? fuzz_chosen_target()->syntax : FUZZ_BINARY;
    size_t choice = below(&self, 8);
    bool done = syntax == FUZZ_CALLS  ? choice < 7 && change_call(&self)
                : syntax != FUZZ_TEXT ? false
                : choice < 3          ? replace_number(&self)
                                      : choice == 3 && move_line(&self);
    return done ? self.size : LLVMFuzzerMutate(data, size, capacity);
}
