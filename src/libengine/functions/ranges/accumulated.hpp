// Lets a statistic that takes its cells in order go on from where an earlier call over the same top rows stopped.
//
// An accumulator is a copyable value with `add(grid...)`, for which adding two bands of rows in turn is the same as
// adding them at once. Its states are kept in the range cache, so a formula over an expanding range reads a few rows
// for each cell, whether or not it is filled down, and gets the bits that a scan would give.
#pragma once

#include <algorithm>
#include <bit>

#include "functions/numbers.hpp"
#include "functions/ranges/derived.hpp"

namespace filldown {
namespace accumulating {

inline constexpr std::size_t rows_per_state = 64, least_rows = 128;

template <class State>
struct kept {
    State state;

    std::size_t bytes_held() const {
        if constexpr (requires { state.bytes_held(); }) return state.bytes_held();
        return 0;
    }
};

/// The state after all of a range has an entry of its own, which is locked while the states above are looked up.
template <class State>
struct kept_whole : kept<State> {};

template <class State, class... Grids>
State with_rows(State state, std::size_t first, std::size_t end, const Grids&... cells) {
    if (end > first) state.add(cells.part(first, 0, end - first, cells.columns())...);
    return state;
}

/// Each state starts from the one whose count of rows lacks its lowest bit, so that few are needed to reach any.
template <class State, class... Grids>
State after_top_rows(range_cache& cache, const State& empty, std::uint64_t options, std::size_t rows,
                     const Grids&... cells) {
    if (rows == 0) return empty;
    const area sources[] = {cells.cells()->part(0, 0, rows, cells.columns())...};
    const auto build = [&] {
        const std::size_t known = rows & (rows - 1);
        return kept<State>{with_rows(after_top_rows(cache, empty, options, known, cells...), known, rows, cells...)};
    };
    return cache.get<kept<State>>(sources, options, build)->state;
}

/// Whether several ranges have begun with these rows. The answer only changes the time that a result takes.
bool is_common_top(range_cache& cache, std::span<const area> tops, std::uint64_t variant);

/// Whether these are tall ranges side by side, with a common top.
template <class State, class... Grids>
bool may_expand(const context& here, std::uint64_t options, std::size_t rows, const Grids&... cells) {
    if (rows < least_rows || here.blocked || ((cells.cells() == nullptr || cells.rows() != rows) || ...)) return false;
    const area tops[] = {cells.cells()->part(0, 0, 1, cells.columns())...};
    return is_common_top(here.workbook.cache(), tops, variant_of<State>(options));
}

}  // namespace accumulating

/// `empty` after it has been given all the cells. `options` stands for whatever tells two empty states apart.
template <class State, class... Grids>
State accumulated(const context& here, const State& empty, std::uint64_t options, const Grids&... cells) {
    using namespace accumulating;
    const auto build = [&] {
        kept_whole<State> all{{empty}};
        const std::size_t rows = std::max({cells.rows()...});
        if (may_expand<State>(here, options, rows, cells...)) {
            const std::size_t known = std::max({cells.used_rows()...}) / rows_per_state * rows_per_state;
            const State top = after_top_rows(here.workbook.cache(), empty, options, known, cells...);
            all.state = with_rows(top, known, rows, cells...);
        } else {
            all.state.add(cells...);
        }
        return all;
    };
    const auto found = recall_all<kept_whole<State>>(here, options, build, cells...);
    return found != nullptr ? found->state : build().state;
}

/// The same for a list of arguments, as `visit_cells` passes them to the state's `take`.
template <class State>
State accumulated_arguments(context& here, State state, std::uint64_t options, std::span<const operand> arguments,
                            function_ref<cell(cell)> coerce) {
    if (!arguments.empty() && arguments[0].as_area() != nullptr) {
        state = accumulated(here, state, options, here.read(arguments[0]));
        arguments = arguments.subspan(1);
    }
    visit_cells(here, arguments, coerce, [&](std::span<const cell> stretch) { return state.take(stretch); });
    return state;
}

/// Makes an accumulator of a measure that has `add(double)`. Only numbers count, up to the first error.
template <class Measure>
struct over_numbers {
    Measure measure;
    cell error;

    bool take(std::span<const cell> stretch) {
        if (error.is_error()) return false;
        for (const cell each : stretch) {
            if (each.is_number()) {
                measure.add(each.number());
            } else if (each.is_error()) {
                error = each;
                return false;
            }
        }
        return true;
    }
    void add(const grid& cells) {
        cells.scan([&](std::span<const cell> stretch, std::size_t /*first*/) { return take(stretch); });
    }
};

/// The numbers are those that functions/numbers.hpp describes.
template <class Measure>
over_numbers<Measure> measure_numbers(context& here, std::span<const operand> arguments, Measure empty = {},
                                      cell option = {}) {
    return accumulated_arguments(here, over_numbers<Measure>{empty}, option.bits(), arguments,
                                 [&](cell direct) { return here.to_number(direct); });
}

}  // namespace filldown
