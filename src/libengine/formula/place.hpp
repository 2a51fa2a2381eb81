// An address, a range or a name, as a user or INDIRECT gives it.
#pragma once

#include <optional>
#include <string_view>

#include "formula/expression.hpp"

namespace filldown {

class book;

enum class notation : std::uint8_t { a1, r1c1 };

/// For INDIRECT: a reference, a name, or a range or spill of them, to be evaluated at `origin`. Nothing for any other
/// text.
std::optional<expression> parse_place(std::string_view text, const book& names, address origin, notation style);

/// The cells that a user means by "Sheet1!B2:C9", "B2" (on `default_sheet`), "Sales[price]" or a defined name. A
/// sheet's name needs no quotes. Throws usage_failure, with the nearest sheet or name.
area find_area(std::string_view text, const book& names, std::int32_t default_sheet = 0);

}  // namespace filldown
