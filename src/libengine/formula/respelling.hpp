// Changes to parts of a formula's text, gathered first and made at once.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formula/address.hpp"

namespace filldown {

class book;
struct function;

/// `part` lies in the formula; an empty one marks where to insert.
struct respelling {
    std::string_view part;
    std::string text;
};

/// What a typed formula needs changed for a file. Only the parser can tell a local from a name or a function.
std::vector<respelling> respellings_for_file(std::string_view typed, const book& names, address origin);

/// Its name in a file: "_xlfn.XLOOKUP".
std::string stored_name(const function& callee);

/// What a file calls the operators `.:`, `:.` and `.:.`, by written_cells::trim.
inline constexpr std::string_view trim_functions[] = {"", "_TRO_LEADING", "_TRO_TRAILING", "_TRO_ALL"};

}  // namespace filldown
