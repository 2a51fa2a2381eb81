#version 450
// One stable pass of a radix sort, a tile to a workgroup. The tile is sorted by one digit in shared memory, and then
// each digit's keys go out together. Where they go comes either from looking back at earlier tiles (Onesweep: Adinets
// and Merrill, 2022), or from a dispatch of this shader that only counts, followed by a scan.
#extension GL_GOOGLE_include_directive : require
#include "arrays.glsl"
#include "subgroups.glsl"
#define counted_places 1
#include "digits.glsl"

layout(constant_id = 6) const bool wide_values = false;
layout(constant_id = 7) const bool only_counts = false;

const uint window = 4;  // How many earlier tiles one step of a look-back reads.

layout(push_constant) uniform arguments {
    address original_keys, original_values;  // The first pass that runs reads these,
    address previous_keys, previous_values;  // and the others these.
    address sorted_keys, sorted_values;
    address survey;
    address tile_counts;  // Zeros, tile by tile, for look-back; otherwise counts or their scan, digit by digit.
    uint count;
    uint passes_after;
};

layout(buffer_reference, std430, buffer_reference_align = 4) buffer entry { uint word; };

const uint tile_size = group_size * items;

// The larger the tile the faster the sort, so this memory serves twice: as each subgroup's count of each digit, which
// turns into the next position for that digit, and then to exchange the words of keys and values.
shared uint exchange[tile_size > subgroups * radix ? tile_size : subgroups * radix];
#define next_position exchange
shared uint shift_to_output[radix];  // From a position in the sorted tile to one in the output.

uint tile, tiles, place;
bool is_first_pass;
uvec2 held[items];
uint position[items];

// A place in which all keys agree needs no pass. The early passes are the ones left out, so that the last always runs.
bool choose_place() {
    const uvec2 differing = word_pairs(survey).at[0];
    uint needed = 0;
    [[unroll]] for (uint k = 0; k < places; ++k) needed |= (differing[k / 4] >> (8 * (k % 4)) & 255) != 0 ? 1u << k : 0;
    needed = max(needed, 1);
    if (passes_after >= bitCount(needed)) return false;
    const uint passes_before = bitCount(needed) - 1 - passes_after;
    for (uint k = 0; k < passes_before; ++k) needed &= needed - 1;
    place = findLSB(needed);
    is_first_pass = passes_before == 0;
    return true;
}

// A subgroup holds a stretch of the tile, a row at a time.
void load_tile(bool wide, address array, uvec2 padding) {
    const uint first = tile * tile_size + gl_SubgroupID * lanes * items + gl_SubgroupInvocationID;
    [[unroll]] for (uint k = 0; k < items; ++k) {
        held[k] = padding;
        if (first + k * lanes < count) held[k] = load(wide, array, first, k * lanes);
    }
}

entry entry_of(uint of_tile, uint digit) { return entry(tile_counts + 4ul * (of_tile * radix + digit)); }

void count_digits() {
    [[unroll]] for (uint k = 0; k < items; ++k) {
        atomicAdd(next_position[gl_SubgroupID * radix + digit_of(held[k], place)], 1);
    }
    barrier();
    for (uint digit = invocation(); digit < radix; digit += group_size) {
        uint total = 0;
        [[unroll]] for (uint subgroup = 0; subgroup < subgroups; ++subgroup) {
            total += next_position[subgroup * radix + digit];
        }
        digit_counts[digit] = total;
        if (only_counts) words_from(tile_counts, digit * tiles + tile).at[0] = total;
        if (looks_back && tile != 0) store_relaxed(entry_of(tile, digit).word, own_total | total);
    }
}

void turn_counts_into_positions() {
    total_digit_counts();
    for (uint digit = invocation(); digit < radix; digit += group_size) {
        uint next = count_before(digit);
        shift_to_output[digit] = -next;
        [[unroll]] for (uint subgroup = 0; subgroup < subgroups; ++subgroup) {
            const uint counted = next_position[subgroup * radix + digit];
            next_position[subgroup * radix + digit] = next;
            next += counted;
        }
    }
    barrier();
}

// The words of a ballot that no lane uses are constant, and cost nothing.
uvec4 lanes_with(uint digit) {
    uvec4 peers = uvec4(lanes < 32 ? (1u << lanes) - 1 : ~0u, lanes > 32 ? ~0u : 0, uvec2(lanes > 64 ? ~0u : 0));
    [[unroll]] for (uint bit = 0; bit < 8; ++bit) {
        const bool is_set = (digit & (1u << bit)) != 0;
        const uvec4 voters = subgroupBallot(is_set);
        peers &= is_set ? voters : ~voters;
    }
    return peers;
}

uint count_lanes(uvec4 mask) {
    const ivec4 counts = bitCount(mask);
    return counts.x + counts.y + counts.z + counts.w;
}

// Lanes with one digit take neighbouring positions, and the last of them moves the counter on.
void take_positions() {
    [[unroll]] for (uint k = 0; k < items; ++k) {
        const uint digit = digit_of(held[k], place), counter = gl_SubgroupID * radix + digit;
        const uvec4 peers = lanes_with(digit);
        position[k] = next_position[counter] + count_lanes(peers & gl_SubgroupLtMask);
        subgroupBarrier();
        if ((peers & gl_SubgroupGtMask) == uvec4(0)) next_position[counter] = position[k] + 1;
        subgroupBarrier();
    }
}

uint look_back(uint digit) {
    if (tile == 0) return words(survey).at[survey_starts + place * radix + digit];
    uint before = 0;
    for (uint nearest = tile;;) {
        uint told[window];
        [[unroll]] for (uint k = 0; k < window; ++k) {
            told[k] = load_relaxed(entry_of(max(nearest, k + 1) - (k + 1), digit).word);
        }
        [[unroll]] for (uint k = 0; k < window; ++k) {
            if (told[k] == not_ready) break;
            before += told[k] & ~state_mask;
            if (told[k] >= running_total) return before;
            --nearest;
        }
    }
}

void find_output_places() {
    for (uint digit = invocation(); digit < radix; digit += group_size) {
        uint start;
        if (looks_back) {
            start = look_back(digit);
            store_relaxed(entry_of(tile, digit).word, running_total | (start + digit_counts[digit]));
        } else {
            start = words_from(tile_counts, digit * tiles + tile).at[0];
        }
        shift_to_output[digit] += start;
    }
}

void put_word(uint word) {
    barrier();
    [[unroll]] for (uint k = 0; k < items; ++k) exchange[position[k]] = held[k][word];
}

void take_word(uint word) {
    barrier();
    [[unroll]] for (uint k = 0; k < items; ++k) held[k][word] = exchange[k * group_size + invocation()];
}

// With the low words already put, leaves `held` in sorted order, neighbours in neighbouring invocations.
void finish_exchange(bool wide) {
    take_word(0);
    if (!wide) return;
    put_word(1);
    take_word(1);
}

void main() {
    tiles = divide_rounding_up(count, tile_size);
    tile = group_index();
    if (tile >= tiles || !choose_place()) return;
    for (uint k = invocation(); k < subgroups * radix; k += group_size) next_position[k] = 0;
    if (looks_back) {
        tile = take_ticket(survey + 4 * (survey_tickets + passes_after));
    } else {
        barrier();
    }

    // The greatest key pads the last tile, and so stays at its end.
    const uvec2 greatest = real_keys ? from_ordered(wide_keys, uvec2(~0u)) : uvec2(~0u);
    load_tile(wide_keys, is_first_pass ? original_keys : previous_keys, greatest);
    count_digits();
    if (only_counts) return;
    turn_counts_into_positions();
    take_positions();
    put_word(0);
    find_output_places();

    const uint filled = count - tile * tile_size;
    uint destination[items];
    finish_exchange(wide_keys);
    [[unroll]] for (uint k = 0; k < items; ++k) {
        const uint sorted = k * group_size + invocation();
        destination[k] = shift_to_output[digit_of(held[k], place)] + sorted;
        if (sorted < filled) store(wide_keys, sorted_keys, destination[k], 0, held[k]);
    }

    load_tile(wide_values, is_first_pass ? original_values : previous_values, uvec2(0));
    put_word(0);
    finish_exchange(wide_values);
    [[unroll]] for (uint k = 0; k < items; ++k) {
        if (k * group_size + invocation() < filled) store(wide_values, sorted_values, destination[k], 0, held[k]);
    }
}
