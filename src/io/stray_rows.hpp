// Rows that people put in a table though they are no data: units under the header, and totals or notes at the end.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace filldown {

struct plain_field {
    std::string text;       ///< Without spaces around it; empty for a blank or a value.
    bool is_value = false;  ///< A number, a date or the like.
};
using plain_row = std::vector<plain_field>;

/// How many rows at either end the two tests need.
inline constexpr std::size_t telling_rows = 12;

// Neither can be sure, so the rows stay, and each gives the note that tells the user how to leave them out.

std::optional<std::string> note_on_subheader(std::span<const plain_row> first_rows);

struct footer_note {
    std::size_t rows;
    std::string text;
};
/// `last_rows` has none that is blank.
std::optional<footer_note> note_on_footer(std::span<const plain_row> last_rows);

}  // namespace filldown
