// One step of each fold; filldown/range_operations.hpp says what they have in common.
FILLDOWN_LANES_BEGIN

/// `joined` is what the state and the value make if both are numbers.
inline word fold_step(word state, word value, word joined) {
    const word after_number = select(is_blank(state), value, joined);
    return select(is_error(state), state,
                  select(is_number(value), after_number, select(is_error(value), value, state)));
}

inline word sum_step(word state, word value) {
    return fold_step(state, value, to_word(real_from_bits(state) + real_from_bits(value)));
}

/// Whether a sum has cancelled all but the last three bits of its first operand, so that Excel may show it as 0.
inline mask has_cancelled(real sum, real first) {
    return abs(sum) < real_from_bits(bits_of(first) & cell_bits::exponent) * 0x1p-49;
}

/// SUM treats its last addition as a formula does. What came before that is exact whenever it matters.
inline word snapped_sum(word state, word last_number) {
    const real sum = real_from_bits(state);
    return select(is_blank(state) | has_cancelled(sum, sum - real_from_bits(last_number)), word(0), state);
}

inline word product_step(word state, word value) {
    return fold_step(state, value, to_word(real_from_bits(state) * real_from_bits(value)));
}

inline word minimum_step(word state, word value) {
    return fold_step(state, value, select(real_from_bits(value) < real_from_bits(state), value, state));
}

inline word maximum_step(word state, word value) {
    return fold_step(state, value, select(real_from_bits(value) > real_from_bits(state), value, state));
}

/// Where the centre is an error, so is the step of any number.
inline word squared_distance_step(word state, word value, word centre) {
    const real distance = real_from_bits(value) - real_from_bits(centre);
    return sum_step(state, select(is_number(value), to_word(distance * distance), value));
}

FILLDOWN_LANES_END
