// Sums without rounding on the way, so that they do not depend on the order, and a term can be taken out again.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>

#include "value/cell.hpp"

namespace filldown {

/// (high + low) * 2^exponent, which may lie far outside float64's range. `high` is correctly rounded.
struct scaled_number {
    double high = 0, low = 0;
    int exponent = 0;

    double rounded() const { return std::ldexp(high, exponent); }
    double divided_by(double count) const { return std::ldexp(high / count, exponent); }
};

/// Enough for a thread to total by itself.
inline constexpr std::size_t cells_per_exact_piece = 1 << 16;

/// Holds up to 2^31 terms.
class exact_total {
public:
    void add(double number) { add_at(mantissa_of(number), exponent_of(number) + bias, number < 0); }
    void add_product(double left, double right) {
        const auto product = static_cast<unsigned __int128>(mantissa_of(left)) * mantissa_of(right);
        add_wide(product, exponent_of(left) + exponent_of(right), (left < 0) != (right < 0));
    }

    void add(const exact_total& other);
    /// Adds the numbers among some cells, and their squares to another total. Returns how many there are.
    std::size_t add_with_squares(std::span<const cell> cells, exact_total& squares);

    scaled_number value() const;
    /// `count` times this total of products, less the product of the factors' totals.
    scaled_number scatter(std::size_t count, const exact_total& lefts, const exact_total& rights) const;

private:
    /// A number is its mantissa times 2^(exponent - bias).
    static constexpr unsigned fraction_bits = 52, bias = 1023 + fraction_bits, digit_bits = 32, digits_per_bit = 4;
    struct big_number;

    static unsigned exponent_of(double number) { return std::bit_cast<std::uint64_t>(number) >> fraction_bits & 0x7FF; }
    static std::uint64_t mantissa_of(double number) {
        constexpr std::uint64_t leading_bit = std::uint64_t{1} << fraction_bits;
        return number == 0 ? 0 : (std::bit_cast<std::uint64_t>(number) & (leading_bit - 1)) | leading_bit;
    }
    void add_at(std::uint64_t bits, unsigned place, bool is_negative) {
        const __int128 shifted = static_cast<__int128>(bits) * (std::uint64_t{1} << place % digit_bits);
        const __int128 sign = -static_cast<__int128>(is_negative);
        digits_[place / digit_bits] += (shifted ^ sign) - sign;
        places_reached_ |= std::uint64_t{1} << place / (digit_bits * digits_per_bit);
    }
    void add_wide(unsigned __int128 bits, unsigned place, bool is_negative) {
        add_at(static_cast<std::uint64_t>(bits), place, is_negative);
        add_at(static_cast<std::uint64_t>(bits >> 64), place + 64, is_negative);
    }

    /// From 2^(-2 * bias) up. Each has room for the carries, which wait until the total is read.
    std::array<__int128, (2 * 0x7FF + 64) / digit_bits + digits_per_bit> digits_{};
    /// A bit for every few digits, so that reading passes over most of the zeros.
    std::uint64_t places_reached_ = 0;
};

}  // namespace filldown
