// Exponentials, logarithms and powers.
FILLDOWN_LANES_BEGIN

/// The exponential of anything between these is a normal double.
inline constexpr double least_exponent = -708.3964185322641, greatest_exponent = 709.782712893384;

/// x = count * ln 2 + rest, where `rest` lacks `lower_part()`.
struct doublings {
    real shifted;  ///< Its low bits hold the count.
    real count, rest;

    real lower_part() const { return count * -coefficients::log_two[1]; }
    real power() const { return power_of_two(bits_of(shifted)); }
    /// `fraction` * 2^count, even where the power alone would overflow.
    real scale(real fraction) const { return real_from_bits(bits_of(fraction) + (bits_of(shifted) << 52)); }
};

inline doublings doublings_in(real x) {
    const real shifted = x * std::numbers::log2e + integer_shifter;
    const real count = shifted - integer_shifter;
    return {shifted, count, x - count * coefficients::log_two[0]};
}

inline real exp_within_range(real x, real result) {
    return select(x <= greatest_exponent, select(x < least_exponent, real(0), result), real(infinity));
}

/// 1.2 ULP.
inline real exp(real x) {
    const doublings split = doublings_in(x);
    const real r = split.rest + split.lower_part();
    return exp_within_range(x, split.scale(1 + (r + r * r * polynomial(r, coefficients::exp))));
}

/// e^r to about 58 bits, for r = high + low within ln(2)/2 of 0, and a `low` below 2^-30.
inline extended reduced_exp(real high, real low) {
    // With a short r, the square is exact.
    const real r = upper_half(high), rest = (high - r) + low;
    const real square = r * r;
    const extended linear = exact_ordered_sum(1, r);
    const extended quadratic = exact_ordered_sum(linear.high, square * 0.5);
    const real tail = (linear.low + quadratic.low) + square * r * polynomial(r, coefficients::exp_precise);
    return {quadratic.high, tail + (quadratic.high + tail) * (rest + rest * rest * 0.5)};
}

/// 0.6 ULP.
inline real exp(extended x) {
    const doublings split = doublings_in(x.high);
    const extended fraction = reduced_exp(split.rest, x.low + split.lower_part());
    return exp_within_range(x.high, split.scale(fraction.high + fraction.low));
}

/// e^x - 1, to 1.5 ULP.
FILLDOWN_OUT_OF_LINE real expm1(real x) {
    const doublings split = doublings_in(max(x, -40));
    const extended fraction = reduced_exp(split.rest, split.lower_part());
    const real near_zero = (fraction.high * split.power() - 1) + fraction.low * split.power();
    const real far = exp_within_range(x, split.scale(fraction.high + fraction.low));
    return select(abs(x) < 0x1p-54, x, select(x < 700, near_zero, far));
}

/// x = 2^exponent * (1 + excess), where 1 + excess is between sqrt(1/2) and sqrt(2).
struct binary_parts {
    real exponent, excess;
};

inline binary_parts binary_parts_of(real x) {
    constexpr std::uint64_t one = std::bit_cast<std::uint64_t>(1.0);
    constexpr std::uint64_t root_half = std::bit_cast<std::uint64_t>(std::numbers::sqrt2 / 2);
    const word moved = bits_of(x) + (one - root_half);
    return {real_from_bits((moved >> 52) | bits_of(0x1p52)) - (0x1p52 + 1023),
            real_from_bits((moved & ((std::uint64_t{1} << 52) - 1)) + root_half) - 1};
}

/// ln x + `small`, for an x that the caller knows to be positive and finite. With s = f / (2 + f),
/// ln(1 + f) = 2 atanh s = f - s (f - the terms beyond 2s).
inline real unchecked_log(real x, real small = 0) {
    const auto [exponent, f] = binary_parts_of(x);
    const real s = f / (2 + f), square = s * s;
    const real correction = s * (f - square * polynomial(square, coefficients::log));
    return exponent * coefficients::log_two[0] + (f - (correction - (exponent * coefficients::log_two[1] + small)));
}

inline real log_within_domain(real x, real result) {
    const real outside = select(abs(x) < smallest_real, real(-infinity), real(not_a_number));
    return select((x >= smallest_real) & (x <= largest_real), result, outside);
}

/// 1.3 ULP.
inline real log(real x) { return log_within_domain(x, unchecked_log(x)); }

/// ln(1 + x), to 1.5 ULP.
FILLDOWN_OUT_OF_LINE real log1p(real x) {
    const extended sum = exact_sum(1, x);
    return log_within_domain(sum.high, unchecked_log(sum.high, sum.low / sum.high));
}

/// ln x to about 64 bits, for an x that the caller knows to be positive and finite.
inline extended extended_log(real x) {
    const auto [exponent, f] = binary_parts_of(x);
    // ln(1 + f) / 2 = atanh s + atanh d, where s is cut to 17 bits so that its cube is exact, and d is what is left.
    const real s = real_from_bits(bits_of(f / (2 + f)) & -(std::int64_t{1} << 36));
    const real f_high = upper_half(f);
    const real d = (((f - 2 * s) - s * f_high) - s * (f - f_high)) / ((2 + f) - s * f);
    const real square = s * s, cube = square * s;
    const real third = upper_half(cube * (1.0 / 3));
    const real small = ((cube - 3 * third) + d * d * d) * (1.0 / 3) + d;
    const real tail = cube * square * polynomial(square, coefficients::log_precise) + small;
    const extended series = exact_ordered_sum(s, third);
    const extended sum = exact_ordered_sum(exponent * coefficients::log_two[0], 2 * series.high);
    return exact_ordered_sum(sum.high, (sum.low + exponent * coefficients::log_two[1]) + 2 * (series.low + tail));
}

/// 0.51 ULP, and so exact for a power of ten.
FILLDOWN_OUT_OF_LINE real log10(real x) {
    return log_within_domain(x, times(extended_log(x), as_extended(coefficients::log10_e)).high);
}

/// As C's pow, without the shortcut for a square.
FILLDOWN_OUT_OF_LINE real general_pow(real base, real exponent) {
    const real magnitude = abs(base);
    // Beyond this bound, only the exponent's sign matters.
    const real power = exp(times(extended_log(magnitude), clamp(exponent, -0x1p100, 0x1p100)));
    const auto unusual = [&] {
        const real of_zero = select(exponent > 0, real(0), select(exponent == 0, real(1), real(infinity)));
        const real size = select(magnitude < smallest_real, of_zero, power);
        const mask is_real = is_finite(base) & ((base >= 0) | (floor(exponent) == exponent));
        return select(is_real, select((base < 0) & is_odd(exponent), -size, size), real(not_a_number));
    };
    return select_lazily(!((base >= smallest_real) & (base <= largest_real)), unusual, power);
}

/// 1 ULP, and 0.6 for a result between 1e-30 and 1e30. A result that a double can hold is exact. 0^0 is 1.
inline real pow(real base, real exponent) {
    const auto general = [&] { return general_pow(base, exponent); };
    return select_lazily(exponent != 2, general, base * base);
}

FILLDOWN_LANES_END
