// Reads the commonest numbers in one 64-bit word, with no branch on their length or their sign.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include "io/csv/field_value.hpp"

namespace filldown::csv {

static_assert(std::endian::native == std::endian::little);

/// What `read_field` gives, for up to eight bytes of digits and `mark` after any minus sign; otherwise nothing. Unless
/// the field is empty, nine bytes from its start must be readable.
[[gnu::always_inline]] inline std::optional<field_value> read_short_number(std::string_view field, decimal_mark mark) {
    static constexpr std::array<double, 16> divisors = {1,  10,  100,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                        -1, -10, -100, -1e3, -1e4, -1e5, -1e6, -1e7};
    constexpr std::uint64_t each_byte = 0x0101'0101'0101'0101;
    if (field.empty()) return std::nullopt;
    const std::size_t sign = field.front() == '-' ? 1 : 0, size = field.size() - sign;
    if (size - 1 >= 8) return std::nullopt;

    // Each digit becomes its value, and the last goes in the top byte.
    std::uint64_t word = 0;
    std::memcpy(&word, field.data() + sign, sizeof word);
    word ^= '0' * each_byte;
    const bool starts_with_zero = (word & 0xFF) == 0;
    word <<= 64 - 8 * size;
    const std::uint64_t others = ((word + 0x76 * each_byte) | word) & 0x80 * each_byte;

    std::size_t decimals = 0;
    clue shows = clue::none;
    if (others != 0) {
        const bool is_comma = mark == decimal_mark::comma;
        const int shift = std::countr_zero(others) - 7;
        decimals = static_cast<std::size_t>(7 - shift / 8);
        const bool is_mark = (word >> shift & 0xFF) == static_cast<std::uint64_t>((is_comma ? ',' : '.') ^ '0');
        if (!is_mark || (others & (others - 1)) != 0 || decimals == 0 || decimals + 1 == size) return std::nullopt;
        const std::uint64_t whole = word & ((std::uint64_t{1} << shift) - 1);
        word = (word >> shift >> 8 << shift << 8) | whole << 8;
        const bool may_be_thousands = decimals == 3 && size <= 7 && !starts_with_zero;
        shows = may_be_thousands ? (is_comma ? clue::comma_or_thousands : clue::point_or_thousands)
                                 : (is_comma ? clue::decimal_comma : clue::decimal_point);
    } else if (starts_with_zero && size > 1) {
        return std::nullopt;
    }
    word = (word * 10 + (word >> 8)) & 0x00FF'00FF'00FF'00FF;
    word = (word * 100 + (word >> 16)) & 0x0000'FFFF'0000'FFFF;
    const auto digits = static_cast<std::uint32_t>(word * 10'000 + (word >> 32));
    // Both are exact, so the quotient is correctly rounded.
    return field_value{digits / divisors[8 * sign + decimals], shows};
}

}  // namespace filldown::csv
