// A table as a workbook. Text is always written as text, whatever it begins with.
#pragma once

#include <functional>
#include <memory>

#include "io/table.hpp"

namespace filldown {
class dispatcher;
}

namespace filldown::xlsx {

class source;

/// Writes the source's whole workbook, with the new columns to the right of the table.
std::unique_ptr<table_sink> extending_sink(const std::string& path, source& table,
                                           std::span<const std::string> new_columns);

/// Says whether all the numbers in a column of the rows being written were typed as dates or times.
using date_test = std::function<bool(std::size_t column, const slice& values)>;

/// Writes a workbook of one sheet. Throws usage_failure rather than replace one that has other sheets, or macros.
std::unique_ptr<table_sink> new_workbook_sink(const std::string& path, std::span<const std::string> header,
                                              date_test holds_dates, dispatcher& engines);

/// For a format without dates of its own: passes on the source's as text.
std::unique_ptr<table_sink> spelling_dates(std::unique_ptr<table_sink> plain, const source& table);

}  // namespace filldown::xlsx
