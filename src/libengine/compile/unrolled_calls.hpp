// Functions of ranges as lane functions of their cells, for ranges that are small enough to unroll.
#pragma once

#include "compile/lowering.hpp"
#include "functions/aggregate.hpp"

namespace filldown {

/// Nothing if the function has no such form, or if an argument cannot be unrolled.
std::optional<term> unroll_call(lowering& lower, axis& along, const function& callee,
                                std::span<const lowered> arguments);

std::optional<term> unroll_aggregate(lowering& lower, axis& along, const aggregate& kind,
                                     std::span<const lowered> arguments);

/// A single argument of an aggregate, as a range would hold it; nothing if that cannot be told.
std::optional<term> as_listed(term_builder& terms, const aggregate& kind, const single& given);

/// What COUNTBLANK counts.
term one_if_empty(term_builder& terms, term value);

}  // namespace filldown
