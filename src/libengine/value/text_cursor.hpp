// Reads a short text from left to right.
#pragma once

#include <string_view>

#include "value/unicode.hpp"

namespace filldown {

struct text_cursor {
    std::string_view rest;

    constexpr bool at_end() const { return rest.empty(); }
    /// Zero at the end.
    constexpr char peek() const { return at_end() ? '\0' : rest.front(); }

    constexpr std::string_view take_bytes(std::size_t count) {
        const std::string_view taken = rest.substr(0, count);
        rest.remove_prefix(taken.size());
        return taken;
    }
    /// Moves past `wanted`, which is in lower case, if it comes next in any letter case.
    constexpr bool take(std::string_view wanted) {
        if (rest.size() < wanted.size()) return false;
        for (std::size_t index = 0; index < wanted.size(); ++index) {
            if (ascii_lower(rest[index]) != wanted[index]) return false;
        }
        rest.remove_prefix(wanted.size());
        return true;
    }
    template <class Predicate>
    constexpr std::string_view take_while(Predicate accepts) {
        std::size_t count = 0;
        while (count < rest.size() && accepts(rest[count])) ++count;
        return take_bytes(count);
    }
    constexpr std::string_view take_digits() { return take_while(is_digit); }
    constexpr bool skip_spaces() {
        return !take_while([](char byte) { return byte == ' '; }).empty();
    }
};

/// The value of a run of digits; exact up to 15 of them.
constexpr double value_of_digits(std::string_view digits) {
    double value = 0;
    for (const char digit : digits) value = value * 10 + (digit - '0');
    return value;
}

}  // namespace filldown
