// The bits of the first of two RGBA8 texels if the sampler repeats, and of the second if it clamps.
#define TEXEL_WORD(picture) packUnorm4x8(textureLod(picture, vec2(1.25, 0.5), 0.0))
