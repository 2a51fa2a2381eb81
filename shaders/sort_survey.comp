#version 450
// Reads the keys once before a sort, to find the bits in which they differ, and for look-back where each digit starts.
#extension GL_GOOGLE_include_directive : require
#include "arrays.glsl"
#include "subgroups.glsl"
#define counted_places places
#include "digits.glsl"

layout(push_constant) uniform arguments {
    address keys;
    address survey;  // Zeros.
    uint count;
};

const uint batch = 8;

void main() {
    const uint tile_size = group_size * items;
    if (group_index() >= divide_rounding_up(count, tile_size)) return;
    for (uint counter = invocation(); counter < places * radix; counter += group_size) digit_counts[counter] = 0;
    barrier();

    const uvec2 first_key = load(wide_keys, keys, 0, 0);
    uvec2 differing = uvec2(0);
    for (uint item = 0; item < items; item += batch) {
        const uint first = group_index() * tile_size + item * group_size + invocation();
        uvec2 held[batch];
        [[unroll]] for (uint k = 0; k < batch; ++k) {
            held[k] = first_key;
            if (first + k * group_size < count) held[k] = load(wide_keys, keys, first, k * group_size);
        }
        [[unroll]] for (uint k = 0; k < batch; ++k) {
            differing |= held[k] ^ first_key;
            if (!looks_back || first + k * group_size >= count) continue;
            [[unroll]] for (uint place = 0; place < places; ++place) {
                atomicAdd(digit_counts[place * radix + digit_of(held[k], place)], 1);
            }
        }
    }
    differing = subgroupOr(differing);
    if (gl_SubgroupInvocationID == 0) {
        atomicOr(words(survey).at[0], differing.x);
        if (wide_keys) atomicOr(words(survey).at[1], differing.y);
    }
    if (!looks_back) return;

    total_digit_counts();
    for (uint counter = invocation(); counter < places * radix; counter += group_size) {
        atomicAdd(words(survey).at[survey_starts + counter], count_before(counter));
    }
}
