// The spaces that stray into fields and names, no-break spaces among them.
#pragma once

#include <cstddef>
#include <string_view>

namespace filldown {

inline constexpr std::string_view no_break_space = "\u00A0";

constexpr bool is_space(char byte) { return byte == ' ' || byte == '\t' || byte == '\n' || byte == '\r'; }

constexpr std::string_view without_stray_spaces(std::string_view text) {
    while (!text.empty() && (is_space(text.front()) || text.starts_with(no_break_space))) {
        text.remove_prefix(is_space(text.front()) ? 1 : no_break_space.size());
    }
    while (!text.empty() && (is_space(text.back()) || text.ends_with(no_break_space))) {
        text.remove_suffix(is_space(text.back()) ? 1 : no_break_space.size());
    }
    return text;
}

}  // namespace filldown
