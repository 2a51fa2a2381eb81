// Chooses how each operation of a plan is computed, from the shapes of its arguments alone. docs/ranges.md has the
// table of these choices.
#pragma once

#include "compile/plan.hpp"
#include "functions/criteria.hpp"

namespace filldown {

// Up to these sizes, a step for each cell is quicker than an algorithm with passes of its own.
inline constexpr std::size_t most_unrolled_elements = 32, most_unrolled_rows = 12, most_unrolled_cells = 256,
                             most_sorted_cells = 64;

inline bool is_short_window(const moving_area& range) {
    return range.slides() && range.first.size() <= most_unrolled_elements;
}

strategy choose_strategy(const plan& planned, const operation& call, std::size_t rows, const text_pool& texts);

/// Whether a call can be given only some elements of an array that depends on the row.
bool is_unnestable(const plan& planned, const operation& call);

/// A criterion that is spelt as an operator joined to a value, as in ">="&A2: the two parts.
const operation* joined_criterion_in(const plan& planned, const argument& criterion);

}  // namespace filldown
