// A scene as build.glsl writes it and as lowered ray queries read it: rows of four words in one
// buffer. Stored shader packages hold code that reads this, so it can never change; another layout
// would need another binding flag.
//
//   row 0        x: the top level's root
//   row i        of mesh i: its root in x, or its address on the device in xy; zero until it is built
//   a node       low corner 0 and child 0; high corner 0 and child 1;
//                low corner 1 and the node's height; high corner 1 and the round that made it
//   a triangle   vertex 0 and the primitive index; vertex 1 and the geometry index;
//                vertex 2 and whether it is a cut-out
//   an instance  see INSTANCE_ below

// A reference is a kind and a row. 0 refers to nothing.
const uint ROW_MASK = 0x3fffffffu;
const uint KIND_TRIANGLE = 0x40000000u;
const uint KIND_INSTANCE = 0x80000000u;

const uint NODE_ROWS = 4u;
const uint TRIANGLE_ROWS = 3u;
const uint INSTANCE_ROWS = 9u;

const uint INSTANCE_TO_OBJECT = 0u;
const uint INSTANCE_INFO = 3u; // the mesh's root, custom index | mask << 24, flags, instance index
const uint INSTANCE_TO_WORLD = 4u;
const uint INSTANCE_BOX = 7u;

const uint INSTANCE_TWO_SIDED = 1u;
const uint INSTANCE_CLOCKWISE_FRONT = 2u;
const uint INSTANCE_OPAQUE = 4u;
const uint INSTANCE_CUT_OUT = 8u;

// The two levels together are less high than this.
const uint STACK_SIZE = 100u;

bool is_node(const uint reference) {
    return reference - 1u < ROW_MASK;
}

// By its bits, since compilers may assume that no float is NaN.
bool is_finite(const vec3 v) {
    return all(lessThan(floatBitsToUint(v) & 0x7fffffffu, uvec3(0x7f800000u)));
}
