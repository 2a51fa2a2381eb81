// Any aggregate of cells in host memory.
#include "functions/aggregate.hpp"

#include <algorithm>
#include <array>

#include "functions/ranges/exact_spread.hpp"
#include "lanes/scalar_folds.hpp"

namespace filldown {
namespace {

using replay_function = function_ref<void(cell_visitor)>;

void replay_prepared(const aggregate& kind, replay_function replay, cell_visitor visit) {
    if (!kind.prepare) return replay(visit);
    const auto prepare = (*kind.prepare).scalar;
    std::array<cell, 32> prepared;
    replay([&](std::span<const cell> cells) {
        for (std::size_t done = 0; done < cells.size(); done += prepared.size()) {
            const std::size_t count = std::min(prepared.size(), cells.size() - done);
            for (std::size_t i = 0; i < count; ++i) prepared[i] = prepare(&cells[done + i]);
            if (!visit({prepared.data(), count})) return false;
        }
        return true;
    });
}

struct tally {
    cell state;
    std::size_t count = 0;
};

tally fold_all(const aggregate& kind, replay_function replay, std::optional<fold_kind> fold, cell centre = {}) {
    tally so_far;
    replay_prepared(kind, replay, [&](std::span<const cell> cells) {
        if (fold) so_far.state = fold_cells(*fold, so_far.state, cells, centre);
        if (kind.needs_count) so_far.count += std::ranges::count_if(cells, [](cell each) { return each.is_number(); });
        return !so_far.state.is_error();
    });
    return so_far;
}

cell finished(spread_kind kind, cell squares, double degrees) {
    const cell arguments[] = {squares, degrees};
    return finish_spread(kind).scalar(arguments);
}

/// Excel's two passes would make a run of long ranges quadratic, and this gives a run and a lone cell the same bits.
cell spread_of_many(const aggregate& kind, replay_function replay) {
    const auto [least, count] = fold_all(kind, replay, fold_kind::minimum);
    if (least.is_error()) return least;
    exact_spread sums;
    replay_prepared(kind, replay, [&](std::span<const cell> cells) {
        for (const cell each : cells) {
            if (each.is_number()) sums.add(each.number());
        }
        return true;
    });
    const auto size = static_cast<double>(count);
    return finished(*kind.spread, sums.scatter(count), size * (size - kind.spread->lost_degrees));
}

}  // namespace

cell aggregate_cells(const aggregate& kind, replay_function replay, std::size_t extent) {
    if (kind.spread && extent > longest_ordered_window) return spread_of_many(kind, replay);
    const auto [state, count] = fold_all(kind, replay, kind.fold);
    const cell result = kind.finish(state, count);
    if (!kind.spread || result.is_error()) return result;
    const cell squares = fold_all(kind, replay, fold_kind::squared_distance, result).state;
    return finished(*kind.spread, squares, static_cast<double>(count) - kind.spread->lost_degrees);
}

cell aggregate_cells(const aggregate& kind, std::span<const cell> cells) {
    return aggregate_cells(
        kind, [&](cell_visitor visit) { visit(cells); }, cells.size());
}

const function& finish_spread(spread_kind kind) {
    static constinit const lane_name variance = "mean", deviation = "root of mean";
    return kind.is_root ? *deviation : *variance;
}

}  // namespace filldown
