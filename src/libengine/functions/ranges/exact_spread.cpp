// Adds up mantissas and their squares as integers.
#include "functions/ranges/exact_spread.hpp"

#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>

namespace filldown {
namespace {

using big_integer =
    boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

constexpr int fraction_bits = 52, exponent_bias = 1023;

/// `value` * 2^`exponent`, for a value that is not negative.
double rounded(const big_integer& value, int exponent) {
    if (value == 0) return 0;
    const int dropped = std::max(static_cast<int>(msb(value)) - 63, 0);
    // A lowest bit that stands for all that were dropped keeps the conversion from seeing a false tie.
    const auto kept = static_cast<std::uint64_t>(value >> dropped) | (static_cast<int>(lsb(value)) < dropped ? 1 : 0);
    return std::ldexp(static_cast<double>(kept), exponent + dropped);
}

}  // namespace

void exact_spread::add(double number) {
    if (number == 0) return;
    constexpr std::int64_t leading_bit = std::int64_t{1} << fraction_bits;
    const auto bits = std::bit_cast<std::int64_t>(std::fabs(number));
    const __int128 mantissa = (bits & (leading_bit - 1)) | leading_bit, square = mantissa * mantissa;
    totals& alike = by_exponent_[static_cast<std::size_t>(bits >> fraction_bits)];
    alike.sum += number < 0 ? -mantissa : mantissa;
    alike.low_squares += static_cast<std::uint64_t>(square);
    alike.high_squares += square >> 64;
}

cell exact_spread::scatter(std::size_t count) const {
    big_integer sum, squares;
    for (std::size_t exponent = 0; exponent < by_exponent_.size(); ++exponent) {
        const totals& alike = by_exponent_[exponent];
        if (alike.high_squares == 0) continue;
        sum += big_integer(alike.sum) * (big_integer(1) << exponent);
        squares += ((big_integer(alike.high_squares) << 64) + big_integer(alike.low_squares)) << 2 * exponent;
    }
    return rounded(squares * count - sum * sum, -2 * (exponent_bias + fraction_bits));
}

}  // namespace filldown
