// Polynomials by Estrin's scheme, whose chain of dependent operations is short.
FILLDOWN_LANES_BEGIN

/// `squares` holds x, x^2, x^4 and x^8.
template <std::size_t Count>
[[gnu::always_inline]] inline real estrin(const double* terms, const real* squares) {
    if constexpr (Count == 1) {
        return terms[0];
    } else {
        constexpr std::size_t lower = std::bit_floor(Count - 1);
        constexpr int level = std::countr_zero(lower);
        return estrin<lower>(terms, squares) + squares[level] * estrin<Count - lower>(terms + lower, squares);
    }
}

/// The constant term comes first.
template <std::size_t Count>
[[gnu::always_inline]] inline real polynomial(real x, const double (&terms)[Count]) {
    static_assert(Count <= 16);
    const real x2 = x * x, x4 = x2 * x2;
    const real squares[] = {x, x2, x4, x4 * x4};
    return estrin<Count>(terms, squares);
}

FILLDOWN_LANES_END
