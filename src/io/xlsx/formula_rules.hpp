// What filldown computes but Excel cannot load: it would drop such a formula in a repair.
#pragma once

#include <string>
#include <string_view>

#include "formula/expression.hpp"
#include "support/function_ref.hpp"

namespace filldown::xlsx {

/// Throws usage_failure for such a formula. `subject` gives "the formula in Sheet1!B2", or the like.
void check_for_excel(std::string_view typed, const expression& parsed, function_ref<std::string()> subject);

/// A name's formula may have no reference without a "!". "!A1" is on the sheet where the name is used.
std::string with_qualified_references(std::string_view stored);

}  // namespace filldown::xlsx
