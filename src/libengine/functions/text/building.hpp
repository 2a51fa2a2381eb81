// What the text functions share to build their results.
#pragma once

#include <string>
#include <vector>

#include "functions/host.hpp"

namespace filldown {

/// The thread's one string, holding only `start`. It keeps its capacity, so that a result needs no allocation.
std::string& scratch_text(std::string_view start = {});

/// No text this long in UTF-8 is short enough for a cell, so whoever builds one may stop.
inline bool is_past_saving(const std::string& text) { return text.size() > 3 * longest_text; }

/// A count that is not negative, without its fraction. Any that is larger than a text can be does as well as another.
inline std::int64_t whole_count(double count) { return static_cast<std::int64_t>(std::min(count, 1e9)); }

/// As `value&""` would write it. An error is written as its name.
void append_value(std::string& out, const context& here, cell value);

/// Adds each cell to `texts`, as delimiters are given. Returns the error that stops it, or else a blank.
cell read_texts(const context& here, const grid& cells, std::vector<std::string>& texts);

/// The row of a function that returns a cell, which is a text or an error.
template <auto Body>
constexpr function text_host(std::string_view name, std::string_view signature, std::string_view help) {
    return host<Body>(name, signature, help).giving(result_kind::text);
}

}  // namespace filldown
