// Turns cells into integers that sort, or hash, as the cells do in SORT, UNIQUE and GROUPBY.
#pragma once

#include "functions/arrays/lines.hpp"
#include "functions/context.hpp"

namespace filldown {

using key_list = std::vector<std::uint64_t>;

/// Replaces the id of each text by a count from 0, which is the same for texts that are equal but for letter case.
/// Returns the first text with each count.
std::vector<std::string_view> number_texts(const context& here, std::span<cell> cells);

/// Numbers, text, booleans, then errors, or the reverse. Blanks are last either way.
key_list sort_keys(const context& here, std::span<const cell> cells, bool is_descending = false);

/// Orders the lines by `keys[line]`, and keeps the order of those that tie.
void sort_lines(std::span<std::uint32_t> lines, const key_list& keys);

}  // namespace filldown
