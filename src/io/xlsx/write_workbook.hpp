// Writes a book into the parts that it came from, and those into a file.
#pragma once

#include "io/xlsx/origin.hpp"

namespace filldown {
class book;
class calculation;
}  // namespace filldown

namespace filldown::xlsx {

/// Throws usage_failure if a file of this name could not hold the workbook.
void check_output(const origin& file, const std::string& path);

/// Commits the output.
void write_workbook(origin file, output_file& output, const book& cells, const calculation& formulas);

}  // namespace filldown::xlsx
