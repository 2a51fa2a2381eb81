// What the sort's kernels share: keys as bytes from the lowest up, and sums over a count for each digit.
// The including shader first defines `counted_places`, the number of places that it counts at once.

layout(constant_id = 3) const bool real_keys = false;
layout(constant_id = 4) const bool wide_keys = false;
layout(constant_id = 5) const bool looks_back = false;

const uint radix = 256, places = wide_keys ? 8 : 4;

// The survey, in words: the bits in which keys differ, a ticket counter for each pass, and where each digit starts.
const uint survey_tickets = 2, survey_starts = 16;

uint digit_of(uvec2 key, uint place) {
    const uvec2 ordered = real_keys ? to_ordered(wide_keys, key) : key;
    return (wide_keys && place >= 4 ? ordered.y : ordered.x) >> (8 * (place % 4)) & (radix - 1);
}

shared uint digit_counts[counted_places * radix];
shared uint sixteen_counts[counted_places * radix / 16];

// Makes `count_before` ready. The whole workgroup calls it, once digit_counts is written.
void total_digit_counts() {
    barrier();
    for (uint sixteen = invocation(); sixteen < counted_places * radix / 16; sixteen += group_size) {
        uint total = 0;
        [[unroll]] for (uint k = 0; k < 16; ++k) total += digit_counts[16 * sixteen + k];
        sixteen_counts[sixteen] = total;
    }
    barrier();
}

// The count of lower digits in the same place.
uint count_before(uint counter) {
    uint before = 0;
    [[unroll]] for (uint k = 0; k < 15; ++k) {
        const uint sixteen = sixteen_counts[counter / radix * 16 + k], one = digit_counts[counter / 16 * 16 + k];
        before += (k < counter % radix / 16 ? sixteen : 0) + (k < counter % 16 ? one : 0);
    }
    return before;
}
