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

/// How many rows the tests look at, from the top and from the bottom.
inline constexpr std::size_t first_rows_tested = 100, last_rows_tested = 12;

/// No test can be sure, so the rows stay, and the user is told.
struct stray_note {
    std::size_t row;  ///< The first that it is about, among those given.
    std::string text;
};

std::optional<stray_note> note_on_subheader(std::span<const plain_row> first_rows);
std::optional<stray_note> note_on_subtotals(std::span<const plain_row> first_rows);
/// None of the rows is blank.
std::optional<stray_note> note_on_footer(std::span<const plain_row> last_rows);

}  // namespace filldown
