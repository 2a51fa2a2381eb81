#version 450
// results[i] = source[indices[i]]. An index past the end reads nothing, and the first such position is noted.
#extension GL_GOOGLE_include_directive : require
#include "arrays.glsl"

layout(constant_id = 0) const bool wide = false;

layout(push_constant) uniform arguments {
    address source;
    address indices;
    address results;
    address first_bad_position;
    uint source_count;
    uint count;
};

const uint group_size = 128, items = 4;
layout(local_size_x = group_size) in;

void main() {
    const uint first = group_index() * group_size * items + gl_LocalInvocationID.x;

    // Each loop starts all its reads before the next needs one.
    uint index[items];
    [[unroll]] for (uint k = 0; k < items; ++k) {
        index[k] = ~0u;
        if (first + k * group_size < count) index[k] = words_from(indices, first).at[k * group_size];
    }
    uvec2 held[items];
    [[unroll]] for (uint k = 0; k < items; ++k) {
        held[k] = uvec2(0);
        if (index[k] < source_count) held[k] = load(wide, source, index[k], 0);
    }
    [[unroll]] for (uint k = 0; k < items; ++k) {
        const uint position = first + k * group_size;
        if (position >= count) return;
        store(wide, results, first, k * group_size, held[k]);
        if (index[k] >= source_count) atomicMin(words(first_bad_position).at[0], position);
    }
}
