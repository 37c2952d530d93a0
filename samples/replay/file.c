#include "file.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

static status fail_to_read(const capture_file *file, const char *cause) {
    return fail(STATUS_BAD_INPUT, "%s: cannot read it: %s", file->path, cause);
}

status capture_file_open(capture_file *file, const char *path) {
    *file = (capture_file){.path = path};
    rhi_file_kind kind = rhi_file_get_status(path).kind;
    if (kind == RHI_FILE_FOLDER || kind == RHI_FILE_DEVICE)
        return fail_to_read(file, "it is not a regular file");
    file->stream = rhi_file_open(path);
    if (file->stream && kind == RHI_FILE_PIPE) {
        file->pipe = file->stream;
        file->stream = tmpfile();
        if (ungetc(getc(file->pipe), file->pipe) == EOF)
            return fail_to_read(file, "it is not a regular file, and nothing is writing to it");
    }
    return file->stream ? STATUS_OK : fail_to_read(file, strerror(errno));
}

void capture_file_close(capture_file *file) {
    if (file->stream)
        fclose(file->stream);
    if (file->pipe)
        fclose(file->pipe);
}

static size_t read_bytes(void *user, void *data, size_t size) {
    cursor *self = user;
    capture_file *file = self->file;
    if (file->is_checked && size > file->size - self->bytes_read)
        size = (size_t)(file->size - self->bytes_read);
    FILE *source = file->pipe && !file->is_checked ? file->pipe : file->stream;
    bool is_placed = source == file->pipe || rhi_file_seek(source, self->bytes_read);
    size_t count = is_placed ? fread(data, 1, size, source) : 0;
    if (!is_placed || ferror(source) ||
        (source == file->pipe &&
         (fwrite(data, 1, count, file->stream) != count || fflush(file->stream) != 0)))
        self->error = errno;
    self->bytes_read += count;
    file->size = self->bytes_read > file->size ? self->bytes_read : file->size;
    return self->error ? 0 : count;
}

void cursor_open(cursor *self, capture_file *file, handle_finder *find_handle, void *user) {
    *self = (cursor){.file = file,
                     .stream = {.read = read_bytes, .user = self},
                     .piece = {.find_handle = find_handle, .user = user}};
}

void cursor_close(cursor *self) {
    rhi_capture_stream_close(&self->stream);
}

static status fail_at(const cursor *self, size_t position, const char *problem) {
    uint64_t offset = self->stream.offset + position;
    if (!offset)
        return fail(STATUS_BAD_INPUT, "%s: %s", self->file->path, problem);
    return fail(STATUS_BAD_INPUT, "%s: at byte %" PRIu64 ": %s", self->file->path, offset, problem);
}

status cursor_fail(const cursor *self, const char *problem) {
    return fail_at(self, self->call_position, problem);
}

status cursor_peek(const cursor *self, size_t *position, rhi_call *call) {
    rhi_capture_reader reader = self->piece;
    reader.position = *position;
    if (rhi_capture_read(&reader, call) < 0)
        return fail_at(self, reader.position, reader.problem);
    *position = reader.position;
    return STATUS_OK;
}

status cursor_next_piece(cursor *self) {
    rhi_result result = rhi_capture_stream_next(&self->stream, &self->piece);
    if (self->error)
        return fail_to_read(self->file, strerror(self->error));
    return result < 0 ? fail_at(self, 0, self->stream.problem) : STATUS_OK;
}

status cursor_next(cursor *self, rhi_call *call) {
    if (self->piece.position == self->piece.file.size)
        TRY(cursor_next_piece(self));
    self->call_position = self->piece.position;
    return cursor_peek(self, &self->piece.position, call);
}
