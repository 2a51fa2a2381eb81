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

}  // namespace filldown::xlsx
