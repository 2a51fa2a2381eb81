#version 450
// Folds one stretch of each group, whose values have been sorted together. The invocation at a group's head does it.
#extension GL_GOOGLE_include_directive : require
#include "cells.glsl"

layout(constant_id = 0) const uint kind = sum;
layout(constant_id = 1) const bool running = false;

layout(push_constant) uniform arguments {
    address leaders;
    address values;
    address origins;  // If running, where each value stood before the sort.
    address results;
    address unfinished;
    uint count;
    uint done;  // Of each group, by earlier dispatches.
    uint stretch;
};

// So many reads are under way while the values before them are folded.
const uint batch = 16;

uint end_of_stretch(uint first, uint leader) {
    uint end = first;
    for (uint stride = stretch; stride > 0; stride /= 2) {
        const uint tried = end + stride;
        if (tried <= min(count, first + stretch) && word_at(leaders, tried - 1) == leader) end = tried;
    }
    return end;
}

cell value_at(uint position, uint end) { return position < end ? cell_at(values, position) : blank; }

void main() {
    const uint head = own_row(), first = head + done;
    if (first >= count) return;
    const uint leader = word_at(leaders, head);
    if ((head > 0 && word_at(leaders, head - 1) == leader) || word_at(leaders, first) != leader) return;

    const uint end = end_of_stretch(first, leader), home = min(leader, count - 1);
    cell state = done == 0 ? blank : cell_at(results, running ? word_at(origins, first - 1) : home);
    cell next[batch];
    [[unroll]] for (uint k = 0; k < batch; ++k) next[k] = value_at(first + k, end);
    for (uint position = first; position < end; position += batch) {
        const cell held[batch] = next;
        [[unroll]] for (uint k = 0; k < batch; ++k) next[k] = value_at(position + batch + k, end);
        [[unroll]] for (uint k = 0; k < batch; ++k) {
            state = fold_step(kind, state, held[k]);
            if (running && position + k < end) set_cell(results, word_at(origins, position + k), state);
        }
    }
    if (!running) set_cell(results, home, state);
    if (end < count && word_at(leaders, end) == leader) atomicOr(words(unfinished).at[0], 1);
}
