// Each aggregate as lane functions, so that a lone cell, a fused program and a loop over a range share one definition:
//
//     state = blank, count = 0
//     for each cell:  value = prepare(cell);  state = step_of(fold)(state, value);  count += 1 if value is a number
//     finish(state, count)
//
// A spread goes on from that mean: it folds `squared_distance` from it, and its result is `finish_spread`.
#pragma once

#include <optional>

#include "filldown/range_operations.hpp"
#include "functions/numbers.hpp"
#include "functions/ranges/lane_name.hpp"
#include "plan/term.hpp"

namespace filldown {

/// How a direct argument becomes a cell like a range's.
struct direct_rule {
    parameter coercion = parameter::number;
    std::optional<cell> kept;  ///< This value is not coerced, and so is skipped.

    cell operator()(const context& here, cell direct) const;

    /// For the terms of a run, or of a sweep.
    template <class Terms>
    term operator()(Terms& terms, term direct) const {
        const term coerced = terms.coerced(direct, coercion);
        if (!kept || !terms.types(direct).has(kept->type())) return coerced;
        const term is_kept = terms.apply(function_named("same"), std::array{direct, terms.constant(*kept)});
        return terms.apply(function_named("IF"), std::array{is_kept, direct, coerced});
    }
};

struct spread_kind {
    int lost_degrees;  ///< 1 for a sample, and 0 for a population.
    bool is_root;
};

struct aggregate {
    std::optional<fold_kind> fold;  ///< Nothing if only the count matters.
    lane_name prepare;              ///< Nothing if cells are taken as they are.
    lane_name finish;
    bool needs_count = false;
    bool needs_last = false;  ///< `finish` gets the last number in place of the count.
    direct_rule direct;
    std::optional<spread_kind> spread;
};

namespace aggregates {

inline constinit const aggregate sum{.fold = fold_kind::sum, .finish = "state or zero"};
inline constinit const aggregate snapped_sum{.fold = fold_kind::sum, .finish = "snapped sum", .needs_last = true};
inline constinit const aggregate minimum{.fold = fold_kind::minimum, .finish = "state or zero"};
inline constinit const aggregate maximum{.fold = fold_kind::maximum, .finish = "state or zero"};
inline constinit const aggregate average{.fold = fold_kind::sum, .finish = "mean", .needs_count = true};
inline constinit const aggregate count{.finish = "the count", .needs_count = true};

}  // namespace aggregates

/// Null unless the function is SUM or one of its kind.
const aggregate* aggregate_of(const function& callee);

/// An aggregate under way, but for a spread's second pass. It is an accumulator.
struct tally {
    const aggregate* kind;
    cell state, last;
    std::size_t count = 0;

    /// False once the result is an error.
    bool take(std::span<const cell> cells);
    void add(const grid& cells);
    cell result() const { return kind->finish(state, kind->needs_last ? last : count); }
};

/// The aggregate of the cells that `replay` passes, perhaps twice. `extent` counts them, with any that it leaves out.
cell aggregate_cells(const aggregate& kind, function_ref<void(cell_visitor)> replay, std::size_t extent);
cell aggregate_cells(const aggregate& kind, std::span<const cell> cells);

/// The lane function of (sum of squared distances, degrees of freedom).
const function& finish_spread(spread_kind kind);

}  // namespace filldown
