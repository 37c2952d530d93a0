// Measures two things that OpenGL leaves to the driver, so that every host draws as one console.
#include "gpu.h"

#include <stdio.h>

enum {
    BIAS_UNITS = 256
};

#define PROBE_DEPTH 0.625f

// A triangle whose top edge runs through the centres of the first row of 2x2 pixels.
static const char probe_shader[] =
    "#version 450\n"
    "out gl_PerVertex { vec4 gl_Position; };\n"
    "const vec2 corners[3] = vec2[](vec2(-2, 0.5), vec2(0, -4), vec2(2, 0.5));\n"
    "void main() { gl_Position = vec4(corners[gl_VertexID], 0.625, 1); }\n";

// Draws into a depth buffer of zeros, and returns the first pixel of a row.
static float probe(const host_gl *gl, GLenum format, int row) {
    GLuint texture, framebuffer;
    float depth = 0;
    gl->CreateTextures(GL_TEXTURE_2D, 1, &texture);
    gl->TextureStorage2D(texture, 1, format, 2, 2);
    gl->CreateFramebuffers(1, &framebuffer);
    gl->NamedFramebufferTexture(framebuffer, GL_DEPTH_ATTACHMENT, texture, 0);
    gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer);
    gl->ClearBufferfv(GL_DEPTH, 0, &depth);
    gl->DrawArraysInstancedBaseInstance(GL_TRIANGLES, 0, 3, 1, 0);
    gl->GetTextureSubImage(texture, 0, 0, row, 0, 1, 1, 1, GL_DEPTH_COMPONENT, GL_FLOAT,
                           sizeof depth, &depth);
    gl->DeleteFramebuffers(1, &framebuffer);
    gl->DeleteTextures(1, &texture);
    return depth;
}

static bool doubles_bias(const host_gl *gl, GLenum format, float steps_in_one) {
    return (probe(gl, format, 1) - PROBE_DEPTH) * steps_in_one > 1.5f * BIAS_UNITS;
}

static void measure(gpu_state *gpu) {
    const host_gl *gl = &gpu->gl;
    gl->ViewportIndexedf(0, 0, 0, 2, 2);
    gl->Enable(GL_DEPTH_TEST);
    gl->DepthFunc(GL_ALWAYS);
    gl->Enable(GL_POLYGON_OFFSET_FILL);
    gl->PolygonOffsetClampEXT(0, BIAS_UNITS, 0);

    // NVIDIA's driver counts each unit of bias twice. Normalised formats may do that on any GPU,
    // so they are corrected only on a driver that does it for floats.
    bool doubles_float = doubles_bias(gl, GL_DEPTH_COMPONENT32F, 1 << 24);
    bool doubles_normalized = doubles_float && doubles_bias(gl, GL_DEPTH_COMPONENT16, 65535);
    gpu->float_bias_scale = doubles_float ? 0.5f : 1;
    gpu->normalized_bias_scale = doubles_normalized ? 0.5f : 1;

    // Row 0 is put on top either by negating Y in the vertex shader or by glClipControl. Take the
    // way in which a top edge owns the pixels on it.
    gpu->flips_in_shader = probe(gl, GL_DEPTH_COMPONENT32F, 0) > 0;
    if (!gpu->flips_in_shader)
        gl->ClipControl(GL_UPPER_LEFT, GL_ZERO_TO_ONE);
}

bool csim_gpu_calibrate(gpu_state *gpu) {
    const host_gl *gl = &gpu->gl;
    gl->ClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
    gpu->flips_in_shader = true;
    GLuint shader = csim_gpu_compile(gpu, CSIM_STAGE_VERTEX, probe_shader), pipeline;
    if (!shader)
        return false;
    gl->CreateProgramPipelines(1, &pipeline);
    gl->UseProgramStages(pipeline, GL_VERTEX_SHADER_BIT, shader);
    gl->BindProgramPipeline(pipeline);
    measure(gpu);
    gl->DeleteProgramPipelines(1, &pipeline);
    gl->DeleteProgram(shader);
    GLenum error = gl->GetError();
    if (error)
        snprintf(gpu->host.error, sizeof gpu->host.error,
                 "the host's OpenGL cannot draw a triangle (error 0x%x)", error);
    return !error;
}
