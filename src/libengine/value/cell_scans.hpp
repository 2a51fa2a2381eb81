// Passes over many cells or numbers at once, with SIMD.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "value/cell.hpp"

namespace filldown {

/// Whether each is 0, or a number with a magnitude from `least` to `most`. It uses all threads.
bool are_zero_or_within(std::span<const cell> cells, double least, double most);

/// Whether each has the bits of a number's cell: no NaN, infinity, subnormal or -0. It uses all threads.
bool are_cells_already(std::span<const double> numbers);

/// Of the numbers among some cells. With none, the least is above the greatest.
struct cell_bounds {
    double least, greatest;
    bool are_whole;
    std::uint32_t greatest_text_id;
};
/// It uses all threads.
cell_bounds bounds_of(std::span<const cell> cells);

/// A blank if there is none.
cell first_error(std::span<const cell> cells);

/// How many of the cells are numbers below a bound.
std::size_t count_less(std::span<const cell> cells, double bound = HUGE_VAL);
/// Those from `least` to `greatest`.
std::vector<double> numbers_between(std::span<const cell> cells, double least, double greatest);

/// Reads numbers that need not be aligned. With `nan_is_blank`, only the NaN of an error's cell is #NUM!.
void convert_numbers(const double* numbers, bool nan_is_blank, std::span<cell> cells);
/// The same for one.
inline cell cell_of(double number, bool nan_is_blank) {
    cell converted = number;
    if (std::isnan(number)) convert_numbers(&number, nan_is_blank, {&converted, 1});
    return converted;
}

/// Reads integers that need not be aligned. False, with the cells left wrong, unless each is within 2^51 or so.
bool convert_small_integers(const std::int64_t* integers, std::span<cell> cells);

/// Copies cells, with a blank for each that is `one` or `other`.
void copy_blanking(std::span<const cell> cells, cell one, cell other, cell* out);

// A bitmap has a bit for each cell, from the lowest bit of its first byte.

/// Makes a blank of each cell whose bit is clear.
void blank_unmarked(const std::uint8_t* bitmap, std::size_t first_bit, std::span<cell> cells);
/// Sets the bits of the cells that have one of these types, and returns how many do.
std::size_t mark_types(std::span<const cell> cells, type_set wanted, std::uint8_t* bitmap);
/// Sets the bits of the cells that are TRUE.
void mark_truths(std::span<const cell> cells, std::uint8_t* bitmap);

}  // namespace filldown
