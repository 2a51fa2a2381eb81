// The strategies of the functions that read ranges. compile/strategies.cpp says which forms get which.
#pragma once

#include "compile/executor.hpp"
#include "compile/ranges/groups.hpp"
#include "functions/aggregate.hpp"

namespace filldown::plans {

class range_argument;

/// Any function that `aggregate_of` knows.
std::optional<term> aggregate_call(executor& work, const operation& call);

/// SUMIFS and its kind, with the aggregate as the row's `user_data`.
std::optional<term> conditional_call(executor& work, const operation& call);
/// The same with steps for each cell, for small ranges of one shape that slide or are fixed.
std::optional<term> unrolled_conditional(executor& work, const operation& call);
std::optional<term> count_blank(executor& work, const operation& call);

std::optional<term> vertical_lookup(executor& work, const operation& call);
std::optional<term> horizontal_lookup(executor& work, const operation& call);
std::optional<term> lookup(executor& work, const operation& call);
std::optional<term> x_lookup(executor& work, const operation& call);
std::optional<term> match(executor& work, const operation& call);
std::optional<term> x_match(executor& work, const operation& call);
std::optional<term> index(executor& work, const operation& call);

/// RANK and its kind, with the statistic as the row's `user_data`.
std::optional<term> order_call(executor& work, const operation& call);

std::optional<term> subtotal(executor& work, const operation& call);

// The same for ranges that the caller has made ready.
std::optional<term> aggregate_ranges(executor& work, const aggregate& kind, std::span<const range_argument> ranges);
/// `others` are the function's arguments but for its range.
lazy order_in_range(executor& work, const function& callee, const range_argument& range,
                    std::span<const argument> others);
/// Each row takes the `values` of the group that it wants.
lazy order_in_groups(executor& work, const function& callee, const slice& values, const grouping& groups,
                     std::span<const argument> others);

}  // namespace filldown::plans
