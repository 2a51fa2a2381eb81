// Lets a statistic that takes its cells in order go on from where an earlier call over the same first lines stopped.
//
// The lines of a range are its rows or, if it has only one, its columns. An accumulator is a copyable value with
// `add(grid...)`, for which adding two bands of lines in turn is the same as adding them at once. Its states are kept
// in the range cache, so a formula over an expanding range reads a few lines for each cell, whether or not it is filled
// down, and gets the bits that a scan would give.
#pragma once

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <bit>

#include "functions/numbers.hpp"
#include "functions/ranges/derived.hpp"

namespace filldown {
namespace accumulating {

inline constexpr std::size_t lines_per_state = 64, least_lines = 128;

using area_tuple = absl::InlinedVector<area, 2>;

/// Some lines of a range.
struct band {
    bool is_across = false;
    std::size_t first = 0, end = 0;

    band part(std::size_t from, std::size_t to) const { return {is_across, from, to}; }
    grid of(const grid& cells) const {
        return is_across ? cells.part(0, first, cells.rows(), end - first)
                         : cells.part(first, 0, end - first, cells.columns());
    }
    area_tuple of(std::span<const grid> ranges) const;
    /// Only blanks lie beyond so many.
    std::size_t used_in(const grid& cells) const { return is_across ? cells.used_columns() : cells.used_rows(); }
};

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

/// Each state starts from the one whose count of lines lacks its lowest bit, so that few are needed to reach any.
template <class State, class Add>
State after_first_lines(range_cache& cache, const State& empty, std::uint64_t options, std::span<const grid> ranges,
                        band lines, const Add& add) {
    if (lines.end == 0) return empty;
    const auto build = [&] {
        const std::size_t known = lines.end & (lines.end - 1);
        kept<State> made{after_first_lines(cache, empty, options, ranges, lines.part(0, known), add)};
        add(made.state, lines.part(known, lines.end));
        return made;
    };
    return cache.get<kept<State>>(lines.of(ranges), options, build)->state;
}

/// `empty` after `add(state, band)` for `all` the lines, from a state that is kept at every `spacing` of them.
template <class State, class Add>
State continued(const context& here, const State& empty, std::uint64_t options, std::span<const grid> ranges, band all,
                const Add& add, std::size_t spacing = lines_per_state) {
    std::size_t known = 0;
    for (const grid& each : ranges) known = std::max(known, all.used_in(each) / spacing * spacing);
    State state = after_first_lines(here.workbook.cache(), empty, options, ranges, all.part(0, known), add);
    if (known < all.end) add(state, all.part(known, all.end));
    return state;
}

/// All the lines, if these are long ranges side by side.
std::optional<band> long_lines(const context& here, std::span<const grid> ranges);

/// Whether several ranges have begun as these do, which count as one more if they are new. The answer only changes the
/// time that a result takes.
bool has_common_start(const context& here, std::span<const grid> ranges, band all, std::uint64_t variant,
                      bool is_new = true);

}  // namespace accumulating

/// `empty` after it has been given all the cells. `options` stands for whatever tells two empty states apart.
template <class State, class... Grids>
State accumulated(const context& here, const State& empty, std::uint64_t options, const Grids&... cells) {
    using namespace accumulating;
    const auto build = [&] {
        const grid ranges[] = {cells...};
        const std::optional<band> all = long_lines(here, ranges);
        const auto add = [&](State& state, band lines) { state.add(lines.of(cells)...); };
        if (all && has_common_start(here, ranges, *all, variant_of<State>(options)))
            return kept_whole<State>{{continued(here, empty, options, ranges, *all, add)}};
        kept_whole<State> scanned{{empty}};
        scanned.state.add(cells...);
        return scanned;
    };
    const auto found = recall_all<kept_whole<State>>(here, options, build, cells...);
    return found != nullptr ? found->state : build().state;
}

/// The same for a list of arguments, as `visit_cells` passes them to the state's `take`.
template <class State>
State accumulated_arguments(context& here, State state, std::uint64_t options, std::span<const operand> arguments,
                            function_ref<cell(cell)> coerce) {
    if (!arguments.empty() && arguments[0].as_area() != nullptr) {
        const grid cells = here.read(arguments[0]);
        // No state is kept for so few cells, and copying one would take longer than reading them.
        if (!here.blocked && cells.size() < least_cached_cells) {
            state.add(cells);
        } else if (!here.blocked) {
            state = accumulated(here, state, options, cells);
        }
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
