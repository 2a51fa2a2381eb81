// Checks many numbers at once, with SIMD.
#pragma once

#include <span>

namespace filldown {

/// Whether each is +0, or has a magnitude from `least` to `most`. No NaN has, and so no cell with a tag.
bool are_zero_or_within(std::span<const double> numbers, double least, double most);

/// Whether each has the bits of a number's cell: no NaN, infinity, subnormal or -0. It uses all threads.
bool are_cells_already(std::span<const double> numbers);

}  // namespace filldown
