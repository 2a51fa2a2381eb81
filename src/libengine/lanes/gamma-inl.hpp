// The gamma function, its logarithm and factorials.
FILLDOWN_LANES_BEGIN

inline constexpr double stirling_threshold = 8;

/// What Stirling's formula leaves of ln gamma(x), from `stirling_threshold` up.
inline real stirling_rest(real x) {
    const real inverse = 1 / x;
    return inverse * polynomial(inverse * inverse, coefficients::stirling);
}

/// ln gamma(x), from `stirling_threshold` up.
FILLDOWN_OUT_OF_LINE extended stirling_log_gamma(real x) {
    const extended leading = times(plus(extended_log(x), {-1, 0}), exact_ordered_sum(x, -0.5));
    const extended constant{coefficients::log_root_two_pi[0] - 0.5, coefficients::log_root_two_pi[1]};
    return plus(leading, plus(constant, {stirling_rest(x), 0}));
}

/// gamma(x) = exp(logarithm) * factor for an x of 1.5 or more, and exp(logarithm) / factor below that.
struct gamma_parts {
    real logarithm, factor;
};

/// For a positive x below `stirling_threshold`, by whole steps to within 1/2 of 2.
FILLDOWN_OUT_OF_LINE gamma_parts small_gamma_parts(real x) {
    const real whole = select(x < 0.5, real(0), floor(x + 0.5)), t = x - whole;
    real factor = select(whole == 0, x + x * x, select(whole == 1, x, real(1)));
    for (int step = 2; step < stirling_threshold; ++step) factor = select(whole > step, factor * (t + step), factor);
    return {t * polynomial(t, coefficients::log_gamma_top) / polynomial(t, coefficients::log_gamma_bottom), factor};
}

/// For a positive x, to 16 ULP; from 2.5 up, to 3.
FILLDOWN_OUT_OF_LINE real log_gamma(real x) {
    const auto small = [&] {
        const auto [logarithm, factor] = small_gamma_parts(x);
        return logarithm + times_sign_of(log(factor), x - 1.5);
    };
    return require((x > 0) & is_finite(x), select_lazily(x < stirling_threshold, small, stirling_log_gamma(x).high));
}

/// Correctly rounded, for a whole number.
inline real factorial(real whole) {
    return require((whole >= 0) & (whole <= 170), lookup(coefficients::factorials, to_integer(whole)));
}

/// 6 ULP, and correctly rounded for a whole number. Below -171 it is 0.
FILLDOWN_OUT_OF_LINE real gamma(real x) {
    const real size = min(abs(x), 172);
    const auto small = [&] {
        const auto [logarithm, factor] = small_gamma_parts(size);
        return select(size < 1.5, exp(logarithm) / factor, exp(logarithm) * factor);
    };
    const auto of_fraction = [&] {
        const real of_size = select_lazily(size < stirling_threshold, small, exp(stirling_log_gamma(size)));
        const auto reflected = [&] {
            return select(x > -0x1p-60, 1 / x, std::numbers::pi / (sin_pi(x) * size) / of_size);
        };
        return select_lazily(x < 0, reflected, require(x > 0, of_size));
    };
    return select_lazily(floor(x) != x, of_fraction, factorial(x - 1));
}

FILLDOWN_LANES_END
