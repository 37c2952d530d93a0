#ifndef TESTS_RENDERER_SHOWCASE_H
#define TESTS_RENDERER_SHOWCASE_H

// Fills the fixture with opaque things of every kind, under every kind of light, and aims its
// camera. Something moves, and is skinned, at every time.
void build_showcase(void);

#endif
