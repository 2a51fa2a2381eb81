// Tells the separator and the header row from the start of a file.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "io/csv/options.hpp"
#include "io/csv/records.hpp"
#include "io/stray_rows.hpp"

namespace filldown::csv {

/// How much of a file is searched for its header.
inline constexpr std::size_t opening_bytes = 2 << 20;

inline constexpr std::string_view byte_order_mark = "\uFEFF";

struct layout {
    char separator = ',';
    /// Whether a space follows each separator, and so is no part of the field.
    bool spaced = false;
    std::vector<std::string> header;  ///< Without quotes.
    /// Whether the header has several fields, none of them a value, so that no row of data is likely to equal it.
    bool is_distinct = false;
    std::size_t body_offset = 0;
};

plain_row plain_row_of(record row);

/// `text` is followed by `scan_padding` bytes. Throws failure, with `name` in the message, if it has no header.
layout tell_layout(std::string_view text, const std::string& name, const read_options& options);

}  // namespace filldown::csv
