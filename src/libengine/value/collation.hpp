// How Excel tells texts apart, and orders them.
#pragma once

#include <string>
#include <string_view>

namespace filldown {

/// Texts are equal to Excel when these are equal.
std::string fold_case(std::string_view text);

bool equal_ignoring_case(std::string_view left, std::string_view right);

/// Negative, zero or positive. It is zero only for texts that are equal but for letter case.
int collate(std::string_view left, std::string_view right);

}  // namespace filldown
