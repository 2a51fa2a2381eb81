#version 450
// One upper level of the tree. Each total gives way to what precedes it in its run, and the runs' own totals
// are written behind the level, as the next one.
#extension GL_GOOGLE_include_directive : require
#include "tree.glsl"

layout(push_constant) uniform arguments {
    address level;
    address result;  // Zero, but for the top level of a reduce.
    uint count;
};

layout(local_size_x = 64) in;

void main() {
    const uint run = group_index() * gl_WorkGroupSize.x + gl_LocalInvocationID.x, first = run * run_length;
    if (first >= max(count, 1)) return;

    uvec2 totals[run_length];
    [[unroll]] for (uint k = 0; k < run_length; ++k) {
        totals[k] = identity();
        if (first + k < count) totals[k] = load(true, level, first, k);
    }
    uvec2 running = identity();
    [[unroll]] for (uint k = 0; k < run_length; ++k) {
        if (first + k < count) store(true, level, first, k, running);
        running = combine(running, totals[k]);
    }
    store(true, level, count + run, 0, running);
    if (result != 0) store(wide, result, 0, 0, to_element(running));
}
