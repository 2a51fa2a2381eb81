// A cell is one 64-bit word: a finite double, or a tag in the NaN space.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "filldown/value.hpp"

namespace filldown {

/// As signed integers, every number is below every tag, and the tags rise in the order of `value_type`.
namespace cell_bits {
inline constexpr std::uint64_t exponent = 0x7FF0'0000'0000'0000;
inline constexpr std::uint64_t blank = 0x7FF9'0000'0000'0000;
inline constexpr std::uint64_t text = 0x7FFA'0000'0000'0000;
inline constexpr std::uint64_t boolean = 0x7FFB'0000'0000'0000;
inline constexpr std::uint64_t error = 0x7FFC'0000'0000'0000;
inline constexpr std::uint64_t payload = 0xFFFF'FFFF;
}  // namespace cell_bits

class cell {
public:
    constexpr cell() = default;
    /// What is not finite becomes #NUM!; subnormals and -0 become 0.
    constexpr cell(double number) : bits_(std::bit_cast<std::uint64_t>(number)) {
        const std::uint64_t exponent = bits_ & cell_bits::exponent;
        if (exponent == 0) bits_ = 0;
        if (exponent == cell_bits::exponent) *this = error_code::num;
    }
    template <std::integral Integer>
    constexpr cell(Integer integer)
        : bits_(std::same_as<Integer, bool> ? cell_bits::boolean | (integer != 0)
                                            : std::bit_cast<std::uint64_t>(static_cast<double>(integer))) {}
    constexpr cell(error_code error) : bits_(cell_bits::error | static_cast<std::uint64_t>(error)) {}

    static constexpr cell from_bits(std::uint64_t bits) { return std::bit_cast<cell>(bits); }
    /// Id 0 is the empty text, in every pool, and no other id is.
    static constexpr cell from_text_id(std::uint32_t id) { return from_bits(cell_bits::text | id); }

    constexpr bool is_number() const { return static_cast<std::int64_t>(bits_) < std::int64_t{cell_bits::exponent}; }
    constexpr bool is_blank() const { return bits_ == cell_bits::blank; }
    constexpr bool is_text() const { return (bits_ & ~cell_bits::payload) == cell_bits::text; }
    constexpr bool is_boolean() const { return (bits_ & ~cell_bits::payload) == cell_bits::boolean; }
    constexpr bool is_error() const { return static_cast<std::int64_t>(bits_) >= std::int64_t{cell_bits::error}; }
    constexpr value_type type() const {
        return is_number() ? value_type::number : static_cast<value_type>(bits_ >> 48 & 7);
    }

    constexpr std::uint64_t bits() const { return bits_; }
    constexpr double number() const { return std::bit_cast<double>(bits_); }
    constexpr std::uint32_t text_id() const { return static_cast<std::uint32_t>(bits_); }
    constexpr bool boolean() const { return (bits_ & 1) != 0; }
    constexpr error_code error() const { return static_cast<error_code>(bits_ & 0xFF); }

    /// The same bits. This is not Excel's `=`, and equal texts may have different ids.
    constexpr bool operator==(const cell&) const = default;

private:
    std::uint64_t bits_ = cell_bits::blank;
};

inline constexpr cell empty_text = cell::from_text_id(0);

/// Reads "#DIV/0!" and the like, in any letter case.
std::optional<error_code> error_named(std::string_view name);

/// The types that some cells may have. A set may name more types than are there, never fewer.
class type_set {
public:
    constexpr type_set() = default;
    constexpr type_set(value_type type) : bits_(static_cast<std::uint8_t>(1 << static_cast<int>(type))) {}
    static constexpr type_set from_bits(std::uint32_t bits) {
        return std::bit_cast<type_set>(static_cast<std::uint8_t>(bits));
    }

    constexpr std::uint8_t bits() const { return bits_; }
    constexpr bool has(value_type type) const { return type_set(type).within(*this); }
    constexpr bool within(type_set other) const { return (bits_ & ~other.bits_) == 0; }
    constexpr type_set without(type_set other) const { return from_bits(bits_ & ~other.bits_); }
    constexpr type_set operator|(type_set other) const { return from_bits(bits_ | other.bits_); }
    constexpr type_set operator&(type_set other) const { return from_bits(bits_ & other.bits_); }
    constexpr type_set& operator|=(type_set other) { return *this = *this | other; }
    constexpr bool operator==(const type_set&) const = default;

private:
    std::uint8_t bits_ = 0;
};

inline constexpr type_set any_type = type_set::from_bits(0x1F);
inline constexpr type_set number_or_error = type_set(value_type::number) | value_type::error;
inline constexpr type_set boolean_or_error = type_set(value_type::boolean) | value_type::error;

}  // namespace filldown
