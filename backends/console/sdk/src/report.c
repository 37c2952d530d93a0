// Counter reports. The host's GPU writes them itself, so nothing here waits for it. They are
// gathered until a signal, or until something else uses their block.
#include "gpu.h"

// Turns nanoseconds into ticks, multiplying by 384/625 in 16-bit digits.
static const char tick_shader[] =
    "#version 450\n"
    "layout(local_size_x = 1) in;\n"
    "layout(binding = 32, std430) buffer Reports { uvec4 reports[]; };\n"
    "layout(location = 0) uniform int first;\n"
    "void main() {\n"
    "    uint index = uint(first) + gl_WorkGroupID.x;\n"
    "    uvec2 time = reports[index].zw;\n"
    "    uint high, low;\n"
    "    umulExtended(time.x, 384u, high, low);\n"
    "    uint top, middle, carry;\n"
    "    umulExtended(time.y, 384u, top, middle);\n"
    "    high = uaddCarry(high, middle, carry);\n"
    "    uint remainder = top + carry;\n"
    "    uvec4 digits = uvec4(high >> 16, high & 0xffffu, low >> 16, low & 0xffffu);\n"
    "    for (int i = 0; i < 4; i++) {\n"
    "        uint dividend = remainder << 16 | digits[i];\n"
    "        digits[i] = dividend / 625u;\n"
    "        remainder = dividend % 625u;\n"
    "    }\n"
    "    reports[index].zw = uvec2(digits.z << 16 | digits.w, digits.x << 16 | digits.y);\n"
    "}\n";

static GLuint take_query(gpu_state *gpu, csim_counter counter) {
    GLuint query;
    if (gpu->spare_queries[counter].count)
        return gpu->spare_queries[counter].items[--gpu->spare_queries[counter].count];
    gpu->gl.GenQueries(1, &query);
    return query;
}

static void release_query(gpu_state *gpu, csim_counter counter, GLuint query) {
    if (query && !ARRAY_PUSH(gpu->spare_queries[counter], query))
        gpu->gl.DeleteQueries(1, &query);
}

static GLuint stop_samples(gpu_state *gpu, engine *state) {
    GLuint query = state->samples_query;
    if (gpu->counts_samples == state) {
        gpu->gl.EndQuery(GL_SAMPLES_PASSED);
        gpu->counts_samples = NULL;
    }
    state->samples_query = 0;
    return query;
}

void csim_gpu_drop_samples(gpu_state *gpu, engine *state) {
    release_query(gpu, CSIM_COUNTER_SAMPLES_PASSED, stop_samples(gpu, state));
}

bool csim_gpu_reset_samples(gpu_state *gpu) {
    csim_gpu_drop_samples(gpu, gpu->engine);
    if (gpu->counts_samples)
        return csim_gpu_fault(gpu, CSIM_FAULT_HOST, "only one queue at a time can count samples");
    gpu->counts_samples = gpu->engine;
    gpu->engine->samples_query = take_query(gpu, CSIM_COUNTER_SAMPLES_PASSED);
    gpu->gl.BeginQuery(GL_SAMPLES_PASSED, gpu->engine->samples_query);
    return true;
}

static bool create_tick_pipeline(gpu_state *gpu) {
    gpu->tick_program = csim_gpu_compile(gpu, CSIM_STAGE_COMPUTE, tick_shader);
    if (!gpu->tick_program)
        return csim_gpu_fault(gpu, CSIM_FAULT_HOST, "%s", gpu->host.error);
    gpu->gl.CreateProgramPipelines(1, &gpu->tick_pipeline);
    gpu->gl.UseProgramStages(gpu->tick_pipeline, GL_COMPUTE_SHADER_BIT, gpu->tick_program);
    return true;
}

const gpu_access csim_report_access = {"a report", UNIT_COPY, .writes = true};

bool csim_gpu_report(gpu_state *gpu, const address_command *report) {
    host_range range;
    if (!csim_gpu_use_buffer(gpu, report->address, report->size, &csim_report_access, &range) ||
        (!gpu->tick_program && !create_tick_pipeline(gpu)))
        return false;
    if (!ARRAY_RESERVE(gpu->reports, gpu->reports.count + 1))
        return csim_gpu_out_of_memory(gpu);
    pending_report pending = {report->address, take_query(gpu, CSIM_COUNTER_TIMESTAMP), 0};
    if (report->value == CSIM_COUNTER_SAMPLES_PASSED)
        pending.samples = stop_samples(gpu, gpu->engine);
    gpu->gl.QueryCounter(pending.timestamp, GL_TIMESTAMP);
    gpu->reports.items[gpu->reports.count++] = pending;
    csim_block_at(gpu->device, report->address, report->size)->host->awaits_reports = true;
    return true;
}

static void write_run(gpu_state *gpu, const pending_report *reports, uint32_t count) {
    const host_gl *gl = &gpu->gl;
    uint32_t start = block_offset(reports->address), size = count * sizeof(csim_report);
    csim_block *block = csim_block_at(gpu->device, reports->address, size);
    if (!block)
        return;
    GLuint buffer = block->host->buffer;
    block->host->awaits_reports = false;
    gl->ClearNamedBufferSubData(buffer, GL_R32UI, start, size, GL_RED_INTEGER, GL_UNSIGNED_INT,
                                &(uint32_t){0});
    for (uint32_t i = 0; i < count; i++) {
        GLintptr offset = block_offset(reports[i].address);
        if (reports[i].samples)
            gl->GetQueryBufferObjectui64v(reports[i].samples, buffer, GL_QUERY_RESULT, offset);
        gl->GetQueryBufferObjectui64v(reports[i].timestamp, buffer, GL_QUERY_RESULT,
                                      offset + (GLintptr)offsetof(csim_report, timestamp));
    }
    uint32_t lead = start % CSIM_STORAGE_ALIGNMENT;
    gl->MemoryBarrier(GL_QUERY_BUFFER_BARRIER_BIT | GL_SHADER_STORAGE_BARRIER_BIT);
    csim_gpu_bind_pipeline(gpu, gpu->tick_pipeline);
    gl->BindBufferRange(GL_SHADER_STORAGE_BUFFER, HOST_BUFFER_UNITS, buffer, start - lead,
                        size + lead);
    gl->ProgramUniform1i(gpu->tick_program, 0, (GLint)(lead / sizeof(csim_report)));
    gl->DispatchCompute(count, 1, 1);
    gl->MemoryBarrier(GL_ALL_BARRIER_BITS);
}

void csim_gpu_write_reports(gpu_state *gpu) {
    const pending_report *reports = gpu->reports.items;
    GLuint interrupted = gpu->pipeline;
    for (uint32_t first = 0, end = 0; first < gpu->reports.count; first = end) {
        do
            end++;
        while (end < gpu->reports.count && end - first < 65535 &&
               reports[end].address == reports[end - 1].address + sizeof(csim_report));
        write_run(gpu, &reports[first], end - first);
    }
    for (uint32_t i = 0; i < gpu->reports.count; i++) {
        release_query(gpu, CSIM_COUNTER_TIMESTAMP, reports[i].timestamp);
        release_query(gpu, CSIM_COUNTER_SAMPLES_PASSED, reports[i].samples);
    }
    gpu->reports.count = 0;
    csim_gpu_bind_pipeline(gpu, interrupted);
}
