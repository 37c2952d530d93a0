// One window of a buffer goes to one row of the results; see cases/reader.h.
layout(push_constant) uniform Place { uint row, column; } place;

#ifdef DYNAMIC
#pragma dynamic_offset Window
#endif
#if defined(UNIFORM)
layout(set = 0, binding = 0) uniform Window { uvec4 elements[32]; };
#elif defined(STORAGE)
layout(set = 0, binding = 0, std430) readonly buffer Window { uvec4 elements[32]; };
#endif
