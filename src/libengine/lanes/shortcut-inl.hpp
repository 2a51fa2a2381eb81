// For functions so cheap that the wrapper, and a pass over a block, would cost more than they do. Neighbouring calls of
// them form a chain, which takes a few vectors through the bare operations in registers. If an operand is no number, or
// a result might not be the wrapped one, the chain stops and the block is done again in full.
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
/// With more, each column is read in bursts, and the processor stops fetching ahead.
inline constexpr std::size_t vectors_in_flight = 4;

using link_form = bool (*)(const chain_link*, const block_values*, std::size_t row, word, word, word, word);

template <auto Shortcut>
struct chained;

template <class Result, class... Parameters, Result (*Shortcut)(Parameters...)>
struct chained<Shortcut> {
    /// The operand at `Handed` is what the link before has computed.
    template <std::size_t Handed>
    HWY_FLATTEN static bool run(const chain_link* link, const block_values* steps, std::size_t row, word first,
                                word second, word third, word fourth) {
        word flight[vectors_in_flight] = {first, second, third, fourth};
        if (!none(compute<Handed>(*link, steps, row, flight, std::index_sequence_for<Parameters...>{}))) return false;
        if (link->is_stored) {
            cell* const results = const_cast<cell*>(steps[link->result].cells) + row;
#pragma GCC unroll 4
            for (std::size_t index = 0; index < vectors_in_flight; ++index)
                store(flight[index], results + index * lane_count);
        }
        return link->is_last || reinterpret_cast<link_form>(link[1].run)(link + 1, steps, row, flight[0], flight[1],
                                                                         flight[2], flight[3]);
    }

    template <std::size_t Handed>
    static constexpr link_form form = run<std::min(Handed, sizeof...(Parameters))>;

private:
    template <std::size_t Handed, std::size_t... Index>
    static mask compute(const chain_link& link, const block_values* steps, std::size_t row, word* flight,
                        std::index_sequence<Index...> /*each*/) {
        word operands[sizeof...(Index)][vectors_in_flight];
        mask unsure(false);
        ((unsure =
              Index == Handed ? unsure : unsure | read<Parameters>(steps[link.operands[Index]], row, operands[Index])),
         ...);
#pragma GCC unroll 4
        for (std::size_t index = 0; index < vectors_in_flight; ++index) {
            const guess found = as_guess(
                Shortcut(argument_as<Parameters>(Index == Handed ? flight[index] : operands[Index][index])...));
            flight[index] = found.value;
            unsure = unsure | found.unsure;
        }
        return unsure;
    }

    /// Returns the lanes that hold something else than a `Type`. Every tag is a NaN, and so unsettled.
    template <class Type>
    static mask read(const block_values& from, std::size_t row, word* vectors) {
        constexpr bool is_logical = std::is_same_v<Type, mask>;
#pragma GCC unroll 4
        for (std::size_t index = 0; index < vectors_in_flight; ++index)
            vectors[index] = load(from.cells + ((row + index * lane_count) & from.row_mask));
        mask other(false);
        if (from.types == (is_logical ? value_type::boolean : value_type::number)) return other;
#pragma GCC unroll 4
        for (std::size_t index = 0; index < vectors_in_flight; ++index)
            other = other | (is_logical ? !is_boolean(vectors[index]) : is_unsettled(real_from_bits(vectors[index])));
        return other;
    }
};

inline bool run_chain(const chain_link* first, const block_values* steps, std::size_t rows) {
    const auto start = reinterpret_cast<link_form>(first->run);
    for (std::size_t row = 0; row < rows; row += vectors_in_flight * lane_count) {
        if (!start(first, steps, row, 0, 0, 0, 0)) return false;
    }
    return true;
}

template <auto Shortcut, bool KeepsNumbers>
inline const shortcut shortcut_of{{reinterpret_cast<chain_link::form>(chained<Shortcut>::template form<0>),
                                   reinterpret_cast<chain_link::form>(chained<Shortcut>::template form<1>),
                                   reinterpret_cast<chain_link::form>(chained<Shortcut>::template form<2>),
                                   reinterpret_cast<chain_link::form>(chained<Shortcut>::template form<3>)},
                                  run_chain,
                                  KeepsNumbers};
#endif

/// `Shortcut` takes numbers and logicals, and gives a number or a `guess`.
template <auto Shortcut, bool KeepsNumbers = false>
constexpr function with_shortcut(function row) {
#ifdef FILLDOWN_VECTOR_PASS
    row.shortcuts[static_cast<std::size_t>(this_set)] = &shortcut_of<Shortcut, KeepsNumbers>;
#endif
    return row;
}

inline guess unchanged(real number) { return {bits_of(number), mask(false)}; }

/// For a function, such as a coercion, that gives its first argument if that is a number.
constexpr function keeping_numbers(function row) { return with_shortcut<unchanged, true>(row); }

template <auto Body, auto Shortcut = Body>
constexpr function binary_operator(std::string_view name) {
    return with_shortcut<Shortcut>(lane<Body>(name, "left, right", "").with(trait::internal));
}

FILLDOWN_LANES_END
