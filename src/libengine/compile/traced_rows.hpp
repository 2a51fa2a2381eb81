// Puts the body of a function such as NPV, CORREL or T.DIST into a lane program, with steps for each cell it reads.
//
// The body is traced for a sample of the rows. Rows that go the same way through it share a path, and those that
// take none of the common paths are computed on the host.
#pragma once

#include "compile/executor.hpp"

namespace filldown {

/// A run may try one path for each so many rows, which keeps tracing to a small share of what interpreting would take.
inline constexpr std::size_t rows_to_a_trace = 1024;

/// Each argument is one value, is fixed, or is a range that slides.
std::optional<term> trace_rows(executor& work, const operation& call);

}  // namespace filldown
