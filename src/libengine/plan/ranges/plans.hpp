// The plans of the functions that read ranges. docs/ranges.md says which forms get which algorithm.
#pragma once

#include <optional>

#include "functions/function.hpp"
#include "plan/term.hpp"

namespace filldown::plans {

/// Any function that `aggregate_of` knows.
std::optional<term> aggregate_call(run_planner& planner, const expression& call);
std::optional<term> sum_product(run_planner& planner, const expression& call);

/// SUMIFS and its kind, with the aggregate as the row's `user_data`.
std::optional<term> conditional_call(run_planner& planner, const expression& call);
std::optional<term> count_blank(run_planner& planner, const expression& call);

std::optional<term> vertical_lookup(run_planner& planner, const expression& call);
std::optional<term> horizontal_lookup(run_planner& planner, const expression& call);
std::optional<term> lookup(run_planner& planner, const expression& call);
std::optional<term> x_lookup(run_planner& planner, const expression& call);
std::optional<term> match(run_planner& planner, const expression& call);
std::optional<term> x_match(run_planner& planner, const expression& call);
std::optional<term> index(run_planner& planner, const expression& call);

/// RANK and its kind, with the statistic as the row's `user_data`.
std::optional<term> order_call(run_planner& planner, const expression& call);

}  // namespace filldown::plans
