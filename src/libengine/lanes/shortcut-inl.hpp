// For operators so cheap that the wrapper would cost more than they do: a block of numbers is first tried with the bare
// operation, and only if any of its results might not be the wrapped one is it done again in full.
FILLDOWN_LANES_BEGIN

/// A result that holds unless `unsure`.
struct guess {
    word value;
    mask unsure;
};

/// Whether `to_word` would change it.
inline mask is_unsettled(real number) {
#if defined(FILLDOWN_VECTOR_PASS) && HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
    constexpr int nan_infinity_subnormal_or_minus_zero = 0xBD;
    return decltype(mask::held){_mm512_fpclass_pd_mask(number.held.raw, nan_infinity_subnormal_or_minus_zero)};
#else
    const word exponent = bits_of(number) & cell_bits::exponent;
    return (exponent == cell_bits::exponent) | ((exponent == 0) & (bits_of(number) != 0));
#endif
}

inline guess as_guess(real number) { return {bits_of(number), is_unsettled(number)}; }
inline guess as_guess(guess given) { return given; }

#ifdef FILLDOWN_VECTOR_PASS
/// Vectors that are in flight together.
inline constexpr std::size_t shortcut_rows = 4 * lane_count;

template <bool Stores, class Guess>
HWY_INLINE bool guess_block(const block_call& call, Guess guess_at) {
    const auto [unused, results, rows, upcoming] = call;
    mask unsure(false);
    for (std::size_t first = 0; first < rows; first += shortcut_rows) {
        mask in_group(false);
#pragma GCC unroll 4
        for (std::size_t offset = 0; offset < shortcut_rows; offset += lane_count) {
            __builtin_prefetch(upcoming + first + offset);
            const guess found = guess_at(first + offset);
            if constexpr (Stores) store(found.value, results + first + offset);
            in_group = in_group | found.unsure;
        }
        unsure = unsure | in_group;
    }
    return none(unsure);
}

template <class Wrapped, auto Shortcut>
HWY_FLATTEN type_set try_shortcut(const block_call& call) {
    const block_values &left = call.arguments[0], &right = call.arguments[1];
    if (!(left.types | right.types).within(value_type::number) || call.rows % shortcut_rows != 0)
        return block_form<Wrapped>(call);
    const cell *const lefts = left.cells, *const rights = right.cells;
    const auto at = [](const cell* cells) { return real_from_bits(load(cells)); };
    const real first_left = at(lefts), first_right = at(rights);
    const bool holds =
        left.row_mask == 0 && right.row_mask == 0 ? false
        : left.row_mask == 0
            ? guess_block<true>(call, [&](std::size_t row) { return as_guess(Shortcut(first_left, at(rights + row))); })
        : right.row_mask == 0
            ? guess_block<true>(call, [&](std::size_t row) { return as_guess(Shortcut(at(lefts + row), first_right)); })
            : guess_block<true>(call,
                                [&](std::size_t row) { return as_guess(Shortcut(at(lefts + row), at(rights + row))); });
    if (!holds) return block_form<Wrapped>(call);
    return Wrapped::gives_boolean ? value_type::boolean : value_type::number;
}

HWY_FLATTEN inline type_set check_floats(const block_call& call) {
    const cell* const floats = call.arguments[0].cells;
    const auto check = [&](std::size_t row) { return as_guess(real_from_bits(load(floats + row))); };
    return call.rows % shortcut_rows == 0 && guess_block<false>(call, check) ? value_type::number : any_type;
}
#endif

/// The row of a binary operator. `Shortcut` takes two numbers, and gives a number or a `guess`.
template <auto Body, auto Shortcut = Body>
constexpr function binary_operator(std::string_view name) {
    function row = lane<Body>(name, "left, right", "").with(trait::internal);
#ifdef FILLDOWN_VECTOR_PASS
    row.block[static_cast<std::size_t>(this_set)] = try_shortcut<wrapped<Body>, Shortcut>;
#endif
    return row;
}

FILLDOWN_LANES_END
