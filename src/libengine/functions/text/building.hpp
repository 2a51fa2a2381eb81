// What the text functions share to build their results.
#pragma once

#include <string>
#include <vector>

#include "functions/host.hpp"

namespace filldown {

class number_format;

/// The thread's one string, holding only `start`. It keeps its capacity, so that a result needs no allocation.
std::string& scratch_text(std::string_view start = {});

/// No text with more bytes than this is short enough for a cell, so whoever builds one may stop.
inline constexpr std::size_t longest_text_bytes = 3 * longest_text;
inline bool is_past_saving(const std::string& text) { return text.size() > longest_text_bytes; }

/// A count that is not negative, without its fraction. Any that is larger than a text can be does as well as another.
inline std::int64_t whole_count(double count) { return static_cast<std::int64_t>(std::min(count, 1e9)); }

/// As `value&""` would write it. An error is written as its name.
void append_value(std::string& out, const context& here, cell value);

/// As TEXT would write a value that is no error. False if the format cannot show it.
bool append_formatted(std::string& out, context& here, cell value, const number_format& format);

/// Adds each cell to `texts`, as delimiters are given. Returns the error that stops it, or else a blank.
cell read_texts(const context& here, const grid& cells, std::vector<std::string>& texts);

/// The row of a function that returns a cell, which is a text or an error.
template <auto Body>
constexpr function text_host(std::string_view name, std::string_view signature, std::string_view help) {
    return host<Body>(name, signature, help).giving(result_kind::text);
}

}  // namespace filldown
