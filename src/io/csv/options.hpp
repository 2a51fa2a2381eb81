// How a CSV file is to be read or written. What is left unset is told from the file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "value/date_spelling.hpp"

namespace filldown::csv {

enum class decimal_mark : std::uint8_t { point, comma };

struct read_options {
    std::string encoding;  ///< Any name that ICU knows.
    std::optional<char> separator;
    std::optional<std::size_t> header_line;     ///< From 1; 0 if the file has no header.
    std::optional<std::size_t> subheader_rows;  ///< How many rows under the header are left out.
    std::size_t footer_rows = 0;                ///< How many rows at the end are left out.
    std::optional<decimal_mark> mark;
    std::optional<date_order> order;
    std::vector<std::string> text_columns;  ///< Their fields are never numbers or dates.
    bool drop_extra_fields = false;

    /// Told of each guess that the user may want to overrule.
    std::function<void(const std::string&)> on_note = [](const std::string&) {};
    /// Told what part of the file has been read, or a negative number if its size is not known.
    std::function<void(double)> on_progress = [](double) {};

    /// The text is read a batch at a time, and a thread takes a piece at a time. Tests make these tiny.
    std::size_t batch_bytes = 8 << 20, piece_bytes = 128 << 10;
};

struct write_options {
    char separator = ',';
    decimal_mark mark = decimal_mark::point;
    bool verbatim = false;  ///< Whether text that a spreadsheet would run goes without its apostrophe.
    bool byte_order_mark = false;
};

}  // namespace filldown::csv
