// References in the R1C1 notation.
#pragma once

#include <optional>
#include <string_view>

#include "formula/lexer.hpp"

namespace filldown {

/// "R2C3", "R[-1]C", "R1C1:R9C2", "R2" or "C[1]:C[3]", as the cell at `origin` would write it in the A1 notation.
std::optional<written_cells> parse_r1c1(std::string_view text, address origin);

}  // namespace filldown
