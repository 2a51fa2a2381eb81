#version 450
// Scans uint32 in one pass, by decoupled look-back (Merrill and Garland, 2016). A workgroup waits for earlier ones, so
// this is only for devices that keep every started workgroup running.
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_atomic_int64 : require
#include "arrays.glsl"
#include "subgroups.glsl"

layout(push_constant) uniform arguments {
    address source;
    address results;
    address progress;  // Zeros: the ticket counter, and then an entry for each tile.
    uint count;
    uint inclusive;
};

layout(buffer_reference, std430, buffer_reference_align = 16) buffer quads { uvec4 at[]; };
layout(buffer_reference, std430, buffer_reference_align = 8) buffer entry { uint64_t sum_and_state; };

const uint rows = items / 4, row_size = 4 * lanes, tile_size = group_size * items;

shared uint subgroup_totals[subgroups];
shared uint before_tile;

entry entry_of(uint tile) { return entry(progress + 8ul * (tile + 1)); }

void publish(uint tile, uint state, uint total) {
    store_relaxed(entry_of(tile).sum_and_state, packUint2x32(uvec2(total, state)));
}

// One subgroup reads as many tiles at a time as it has lanes, back to the nearest that knows its running total.
uint look_back(uint tile) {
    const uint lane = gl_SubgroupInvocationID;
    uint before = 0;
    for (uint nearest = tile;;) {
        uvec2 told = uvec2(0, running_total);
        if (lane < nearest) told = unpackUint2x32(load_relaxed(entry_of(nearest - 1 - lane).sum_and_state));
        const uint state = told.y;
        const uint last = subgroupMin(state == running_total ? lane : lanes);
        if (subgroupMin(state == not_ready ? lane : lanes) < last) continue;
        before += subgroupAdd(lane <= last ? told.x : 0);
        if (last < lanes) return before;
        nearest -= lanes;
    }
}

uvec4 load_tail(uint first) {
    uvec4 quad = uvec4(0);
    [[unroll]] for (uint k = 0; k < 4; ++k) {
        if (first + k < count) quad[k] = words_from(source, first).at[k];
    }
    return quad;
}

void store_tail(uint first, uvec4 quad) {
    [[unroll]] for (uint k = 0; k < 4; ++k) {
        if (first + k < count) words_from(results, first).at[k] = quad[k];
    }
}

void main() {
    if (group_index() >= divide_rounding_up(count, tile_size)) return;
    const uint tile = take_ticket(progress);
    const uint first = tile * tile_size + gl_SubgroupID * lanes * items + 4 * gl_SubgroupInvocationID;
    const bool whole_quads = (tile + 1) * tile_size <= count && ((source | results) & 15) == 0;

    uvec4 held[rows];
    if (whole_quads) {
        [[unroll]] for (uint row = 0; row < rows; ++row) held[row] = quads(source + 4ul * first).at[row * lanes];
    } else {
        [[unroll]] for (uint row = 0; row < rows; ++row) held[row] = load_tail(first + row * row_size);
    }

    uint running = 0;
    [[unroll]] for (uint row = 0; row < rows; ++row) {
        const uvec4 quad = held[row];
        const uvec4 sums = uvec4(quad.x, quad.x + quad.y, quad.x + quad.y + quad.z, quad.x + quad.y + quad.z + quad.w);
        const uint through_quad = subgroupInclusiveAdd(sums.w);
        held[row] = (inclusive != 0 ? sums : sums - quad) + (running + through_quad - sums.w);
        running += subgroupShuffle(through_quad, lanes - 1);
    }
    if (gl_SubgroupInvocationID == 0) subgroup_totals[gl_SubgroupID] = running;
    barrier();

    uint before_subgroup = 0, total = 0;
    [[unroll]] for (uint other = 0; other < subgroups; ++other) {
        if (other == gl_SubgroupID) before_subgroup = total;
        total += subgroup_totals[other];
    }
    if (gl_SubgroupID == 0) {
        if (gl_SubgroupInvocationID == 0) publish(tile, own_total, total);
        const uint before = look_back(tile);
        if (gl_SubgroupInvocationID == 0) {
            publish(tile, running_total, before + total);
            before_tile = before;
        }
    }
    barrier();

    const uint carry = before_tile + before_subgroup;
    if (whole_quads) {
        [[unroll]] for (uint row = 0; row < rows; ++row) quads(results + 4ul * first).at[row * lanes] = held[row] + carry;
    } else {
        [[unroll]] for (uint row = 0; row < rows; ++row) store_tail(first + row * row_size, held[row] + carry);
    }
}
