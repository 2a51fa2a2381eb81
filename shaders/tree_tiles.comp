#version 450
// The lowest two levels of the tree, which span a group of 256 elements: either the groups' totals, or their scan.
#extension GL_GOOGLE_include_directive : require
#include "tree.glsl"

layout(constant_id = 3) const bool scans = false;

layout(push_constant) uniform arguments {
    address source;
    address results;
    address upper_levels;  // The groups' totals; for a scan, as tree_runs left them, with each higher level behind.
    uint count;
    uint inclusive;
};

const uint runs = 128, tile_size = runs * run_length, group_length = run_length * run_length;
layout(local_size_x = runs) in;

// One word in 32 is left out, so that neither way of walking the tile crowds a bank.
shared uint exchange[tile_size + tile_size / 32];
shared uvec2 totals[runs];

uvec2 held[run_length];

uint place(bool by_run, uint k) {
    const uint index = by_run ? gl_LocalInvocationID.x * run_length + k : k * runs + gl_LocalInvocationID.x;
    return index + index / 32;
}

// Memory is fastest when neighbouring invocations touch neighbouring elements, but each adds a run of its own.
void transpose_word(bool to_runs, uint word) {
    [[unroll]] for (uint k = 0; k < run_length; ++k) exchange[place(!to_runs, k)] = held[k][word];
    barrier();
    [[unroll]] for (uint k = 0; k < run_length; ++k) held[k][word] = exchange[place(to_runs, k)];
    barrier();
}

void transpose(bool to_runs) {
    transpose_word(to_runs, 0);
    if (wide) transpose_word(to_runs, 1);
}

// Leaves in each place of the run what came before it, and returns the total.
uvec2 scan_totals(uint first) {
    uvec2 running = identity();
    for (uint k = 0; k < run_length; ++k) {
        const uvec2 next = totals[first + k];
        totals[first + k] = running;
        running = combine(running, next);
    }
    return running;
}

void add_carry(uvec2 carry) {
    if (carry == identity()) return;
    if (real && reduction == sum && !is_tiny(carry)) {  // One test serves the whole run.
        [[unroll]] for (uint k = 0; k < run_length; ++k) held[k] = add_normal(carry, held[k]);
        return;
    }
    [[unroll]] for (uint k = 0; k < run_length; ++k) held[k] = combine(carry, held[k]);
}

// What precedes an element joins it level by level, from the lowest up, just as it would in a reduce.
void add_carries(uint group, uint groups) {
    add_carry(totals[gl_LocalInvocationID.x]);
    uint level_start = 0;
    for (uint size = groups, index = group; size > 1; size = divide_rounding_up(size, run_length), index /= run_length) {
        add_carry(load(true, upper_levels, level_start + index, 0));
        level_start += size;
    }
}

void main() {
    const uint tile = group_index(), run = gl_LocalInvocationID.x, first = tile * tile_size + run;
    if (tile >= divide_rounding_up(count, tile_size)) return;
    const uint first_group = tile * (runs / run_length), groups = divide_rounding_up(count, group_length);

    const uvec2 padding = to_element(identity());
    [[unroll]] for (uint k = 0; k < run_length; ++k) {
        held[k] = padding;
        if (first + k * runs < count) held[k] = load(wide, source, first, k * runs);
    }
    transpose(true);

    uvec2 running = identity();
    [[unroll]] for (uint k = 0; k < run_length; ++k) {
        const uvec2 next = combine(running, to_partial(held[k]));
        held[k] = inclusive != 0 ? next : running;
        running = next;
    }
    totals[run] = running;
    barrier();
    if (run < runs / run_length && first_group + run < groups) {
        const uvec2 total = scan_totals(run * run_length);
        if (!scans) store(true, upper_levels, first_group + run, 0, total);
    }
    if (!scans) return;
    barrier();

    add_carries(min(first_group + run / run_length, groups - 1), groups);
    [[unroll]] for (uint k = 0; k < run_length; ++k) held[k] = to_element(held[k]);
    transpose(false);
    [[unroll]] for (uint k = 0; k < run_length; ++k) {
        if (first + k * runs < count) store(wide, results, first, k * runs, held[k]);
    }
}
