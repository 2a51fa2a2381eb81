// How far a formula reaches beyond its own cell, for a run that is filled down the first sheet.
#pragma once

#include <vector>

#include "plan/run.hpp"

namespace filldown {

class book;

/// Sets the entry of each column that the run may read.
void mark_columns_read(const book& cells, const run& formulas, std::vector<bool>& is_read);

/// Whether a row's result is the same wherever the row stands, and whichever rows stand with it.
bool is_row_local(const book& cells, const run& formulas, bool is_seeded);

}  // namespace filldown
