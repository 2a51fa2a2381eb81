// Numbers of about 104 bits, as sums of two reals, and other work on a real's bits. No fused multiply-add is needed.
#include "lanes/coefficients.hpp"

/// For a big routine that many functions call: compiled once a file, with its own helpers inlined.
#define FILLDOWN_OUT_OF_LINE [[gnu::noinline, gnu::flatten]] inline

FILLDOWN_LANES_BEGIN

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double largest_real = std::numeric_limits<double>::max();
inline constexpr double smallest_real = std::numeric_limits<double>::min();
inline constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63;

/// Negated where `source` is negative.
inline real times_sign_of(real value, real source) {
    return real_from_bits(bits_of(value) ^ (bits_of(source) & sign_bit));
}

inline real clamp(real value, real least, real most) { return min(max(value, least), most); }

/// Halves go to the even one. For a magnitude below 2^51.
inline real nearest_integer(real value) { return (value + integer_shifter) - integer_shifter; }

inline mask is_odd(real integer) { return floor(integer * 0.5) * 2 != integer; }

/// For an exponent from -1022 to 1023.
inline real power_of_two(word exponent) { return real_from_bits((exponent + 1023) << 52); }

/// Rounded to 26 bits, so that the product of two of these is exact.
inline real upper_half(real value) { return real_from_bits((bits_of(value) + (1 << 26)) & -(1 << 27)); }

struct extended {
    real high, low;
};

/// For a `large` that is 0 or has the larger exponent.
inline extended exact_ordered_sum(real large, real small) {
    const real sum = large + small;
    return {sum, small - (sum - large)};
}

inline extended exact_sum(real a, real b) {
    const real sum = a + b;
    const real from_b = sum - a;
    return {sum, (a - (sum - from_b)) + (b - from_b)};
}

/// Dekker's product. It is exact if it is above 2^-969.
inline extended exact_product(real a, real b) {
    const real a_high = upper_half(a), a_low = a - a_high;
    const real b_high = upper_half(b), b_low = b - b_high;
    const real product = a * b;
    return {product, (((a_high * b_high - product) + a_high * b_low) + a_low * b_high) + a_low * b_low};
}

inline extended times(extended a, real b) {
    const extended product = exact_product(a.high, b);
    return exact_ordered_sum(product.high, product.low + a.low * b);
}

inline extended times(extended a, extended b) {
    const extended product = exact_product(a.high, b.high);
    return exact_ordered_sum(product.high, product.low + (a.high * b.low + a.low * b.high));
}

inline extended plus(extended a, extended b) {
    const extended sum = exact_sum(a.high, b.high);
    return exact_ordered_sum(sum.high, sum.low + (a.low + b.low));
}

inline extended select(mask condition, extended yes, extended no) {
    return {select(condition, yes.high, no.high), select(condition, yes.low, no.low)};
}

inline extended as_extended(const double (&parts)[2]) { return {parts[0], parts[1]}; }

/// Rounded once.
inline real quotient(extended a, extended b) {
    const real estimate = a.high / b.high;
    const extended back = exact_product(estimate, b.high);
    return estimate + (((a.high - back.high) - back.low) + (a.low - estimate * b.low)) / b.high;
}

FILLDOWN_LANES_END
