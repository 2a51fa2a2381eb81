// Turns cells into integers that sort, or hash, as the cells do in SORT, UNIQUE and GROUPBY.
#pragma once

#include "functions/arrays/lines.hpp"
#include "functions/context.hpp"

namespace filldown {

using key_list = std::vector<std::uint64_t>;

/// The same for cells that are equal but for letter case.
std::uint64_t equality_key(const context& here, cell value);

/// Numbers, text, booleans, then errors, or the reverse. Blanks are last either way.
key_list sort_keys(const context& here, std::span<const cell> cells, bool is_descending = false);

/// Orders the lines by `keys[line]`, and keeps the order of those that tie.
void sort_lines(line_list& lines, const key_list& keys);

}  // namespace filldown
