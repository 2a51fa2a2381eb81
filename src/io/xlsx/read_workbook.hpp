// Reads a workbook's file into a book and its calculation.
#pragma once

#include "io/xlsx/origin.hpp"

namespace filldown {
class book;
class calculation;
}  // namespace filldown

namespace filldown::xlsx {

/// Both must be empty. Throws failure, with the path and the cause.
origin read_workbook(const std::string& path, book& cells, calculation& formulas, bool wants_styles = false);

bool has_macros(const origin& file);

/// "macros" or "several sheets", if there is a workbook at this path that has them.
std::optional<std::string_view> more_than_one_table(const std::string& path);

}  // namespace filldown::xlsx
