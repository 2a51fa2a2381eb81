// Other ways to write a formula's text. Each keeps the "=" if there is one, and adds none.
#pragma once

#include <string>
#include <string_view>

#include "formula/address.hpp"

namespace filldown {

class book;

/// The formula as it reads when filled this far down and right. References wrap at the sheet's edges.
std::string shift_formula(std::string_view text, std::int32_t rows, std::int32_t columns,
                          std::int32_t row_limit = excel_rows);

/// A file's formula as Excel shows it: no "_xlfn." and the like, and @ and # for the functions that stand for them.
std::string displayed_formula(std::string_view stored);

/// A typed formula as a file must hold it. One that is in that form already stays as it is, and so does whatever
/// the book does not know. Throws formula_failure if it does not parse.
std::string stored_formula(std::string_view typed, const book& names, address origin);

/// A sheet's name as it stands before "!", in quotes if it needs them.
std::string quoted_sheet_name(std::string_view name);

}  // namespace filldown
