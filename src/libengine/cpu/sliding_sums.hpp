// The SIMD loop under sliding sums of plain numbers.
#pragma once

#include <span>

#include "value/cell.hpp"

namespace filldown::cpu {

/// Rows come in multiples of this.
inline constexpr std::size_t sliding_rows = 64;

/// Adds each row's window from left to right; there is one row for each place where the window fits among the values.
/// Returns false, having done nothing, if a value is no number or a partial sum might overflow or underflow.
bool add_sliding(std::span<const cell> values, std::span<cell> sums);

}  // namespace filldown::cpu
