// Order statistics of cells that are unrolled: a sorting network orders them in each lane.
#pragma once

#include "compile/lowering.hpp"
#include "functions/ranges/order_statistics.hpp"

namespace filldown {

/// The numbers among some values in rising order, followed by fillers.
std::vector<term> sort_terms(term_builder& terms, std::span<const term> values);

/// A call of MEDIAN, RANK or one of their kind.
struct unrolled_order {
    /// Nothing if an argument cannot be unrolled, or if there would be more than `most_values`.
    static std::optional<unrolled_order> of(lowering& lower, axis& along, const function& callee,
                                            std::span<const lowered> arguments, std::size_t most_values);

    /// How many of the values are numbers, or the first error among them.
    term count() const;
    term result(std::span<const term> sorted, term count) const;

    term_builder& terms;
    order_statistic statistic;
    std::vector<term> values, other_arguments;
};

}  // namespace filldown
