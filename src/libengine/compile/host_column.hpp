// Computes on the host, row by row and on all threads, what no lane program or range algorithm can.
#pragma once

#include <variant>

#include "compile/executor.hpp"

namespace filldown {

/// The same in every row, or one value for each.
using column_argument = std::variant<operand, slice>;

// Each gives nothing if a row's result is not one value, once it is taken in `read_mode`. `first` is aimed at the run's
// first cell, and gets to know if a row was blocked or could not be computed.

/// Calls a host function. A row whose arguments have come before is mostly not computed again. With `shares_texts`,
/// equal results mostly have one id, for the sake of what is derived from them.
std::optional<slice> call_down_column(context& first, std::size_t rows, range_mode read_mode, const function& callee,
                                      std::span<const column_argument> arguments, const row_filter& needed = {},
                                      bool shares_texts = true);
std::optional<slice> evaluate_down_column(context& first, std::size_t rows, range_mode read_mode,
                                          function_ref<operand(context&)> value, const row_filter& needed = {});

/// Nothing also if the context was blocked, or met something that cannot be computed.
std::optional<cell> single_result(context& here, const operand& result, range_mode read_mode);

/// For a call whose ranges are fixed.
std::optional<term> call_for_rows(executor& work, const operation& call, const row_filter& needed);

// The strategies that come to this.
std::optional<term> compute_once(executor& work, const operation& call);
std::optional<term> call_on_host(executor& work, const operation& call);
std::optional<term> call_columnwise(executor& work, const operation& call);

}  // namespace filldown
