// Any aggregate of cells in host memory.
#include "functions/aggregate.hpp"

#include <absl/container/fixed_array.h>

#include <algorithm>
#include <functional>
#include <mutex>

#include "functions/blockwise.hpp"
#include "functions/coercion.hpp"
#include "functions/handles.hpp"
#include "functions/interpreter.hpp"
#include "functions/ranges/exact_total.hpp"
#include "functions/ranges/moving_measure.hpp"
#include "lanes/scalar_folds.hpp"
#include "support/parallel.hpp"
#include "value/buffer.hpp"
#include "value/cell_scans.hpp"

namespace filldown {
namespace {

using replay_function = function_ref<void(cell_visitor)>;

/// So many are read sooner one by one than with SIMD.
constexpr std::size_t few_cells = 32;

bool visit_prepared(const aggregate& kind, std::span<const cell> cells, cell_visitor visit) {
    if (!kind.prepare) return visit(cells);
    const auto prepare = (*kind.prepare)->scalar;
    absl::FixedArray<cell, few_cells> room(std::min<std::size_t>(cells.size(), 1024));
    for (std::size_t done = 0; done < cells.size(); done += room.size()) {
        const std::span<const cell> given = cells.subspan(done, std::min(room.size(), cells.size() - done));
        const std::span<cell> prepared(room.data(), given.size());
        for (std::size_t i = apply_blockwise(*kind.prepare, {&given, 1}, prepared); i < given.size(); ++i)
            prepared[i] = prepare(&given[i]);
        if (!visit(prepared)) return false;
    }
    return true;
}

/// An extreme does not depend on the order of its numbers.
cell fold_stretch(fold_kind kind, cell state, std::span<const cell> cells) {
    if (!is_extreme(kind) || cells.size() <= 16 * few_cells || types_of(cells).has(value_type::error))
        return fold_cells(kind, state, cells);
    const cell_bounds found = bounds_of(cells);
    const cell both[] = {found.least, found.greatest};
    return found.least <= found.greatest ? fold_cells(kind, state, both) : state;
}

void replay_prepared(const aggregate& kind, replay_function replay, cell_visitor visit) {
    replay([&](std::span<const cell> cells) { return visit_prepared(kind, cells, visit); });
}

/// Excel's two passes would make a run of long ranges quadratic, and this gives a run and a lone cell the same bits.
struct exact_spread final : moving_measure {
    explicit exact_spread(const aggregate* measured) : kind(*measured) {}

    const aggregate& kind;
    exact_total sum, squares;
    std::size_t count = 0;

    void change(int sign, std::uint64_t /*position*/, cell value, cell /*partner*/) override {
        if (kind.prepare != nullptr) value = (*kind.prepare)(value);
        if (!value.is_number()) return;
        sum.add(sign * value.number());
        squares.add_product(sign * value.number(), value.number());
        count += sign;
    }
    void add_prepared(std::span<const cell> cells) {
        if (cells.size() <= cells_per_exact_piece) return void(count += sum.add_with_squares(cells, squares));
        std::mutex mutex;
        parallel_for(cells.size(), cells_per_exact_piece, [&](std::size_t first, std::size_t last) {
            exact_spread part(&kind);
            part.count = part.sum.add_with_squares(cells.subspan(first, last - first), part.squares);
            const std::scoped_lock lock(mutex);
            sum.add(part.sum);
            squares.add(part.squares);
            count += part.count;
        });
    }
    cell result(cell error) const {
        const auto size = static_cast<double>(count);
        return error.is_error() ? error
                                : finish_spread(*kind.spread)(squares.scatter(count, sum, sum).rounded(),
                                                              size * (size - kind.spread->lost_degrees));
    }
};

cell spread_of_many(const aggregate& kind, replay_function replay) {
    exact_spread sums(&kind);
    cell error;
    replay_prepared(kind, replay, [&](std::span<const cell> cells) {
        error = first_error(cells);
        if (!error.is_error()) sums.add_prepared(cells);
        return !error.is_error();
    });
    return sums.result(error);
}

/// Cells that have been tallied, and that can be read again for a spread.
struct tallied_cells : scalar_calls {
    const tally& all;
    replay_function replay;

    cell fold(fold_kind /*kind*/) const { return all.state; }
    cell count() const { return all.count; }
    cell last_number() const { return all.last; }
    cell squares_around(cell mean) const {
        cell squares;
        replay_prepared(*all.kind, replay, [&](std::span<const cell> cells) {
            squares = fold_cells(fold_kind::squared_distance, squares, cells, mean);
            return !squares.is_error();
        });
        return squares;
    }
};

}  // namespace

bool tally::take(std::span<const cell> cells) {
    return !state.is_error() && visit_prepared(*kind, cells, [&](std::span<const cell> prepared) {
        if (kind->fold) state = fold_stretch(*kind->fold, state, prepared);
        if (kind->needs_count)
            count +=
                prepared.size() > few_cells ? count_less(prepared) : std::ranges::count_if(prepared, &cell::is_number);
        const auto number =
            std::find_if(prepared.rbegin(), prepared.rend(), [](cell each) { return each.is_number(); });
        if (number != prepared.rend()) last = *number;
        return !state.is_error();
    });
}

void tally::add(const grid& cells) {
    cells.scan([&](std::span<const cell> stretch, std::size_t /*first*/) { return take(stretch); });
}

cell aggregate_cells(const aggregate& kind, replay_function replay, std::size_t extent) {
    if (kind.spread && extent > longest_ordered_window) return spread_of_many(kind, replay);
    tally all{&kind};
    replay([&](std::span<const cell> cells) { return all.take(cells); });
    tallied_cells cells{{}, all, replay};
    return finish_aggregate(kind, cells);
}

std::optional<cell> moving_spread(const context& here, const aggregate& kind, const grid& cells) {
    if (cells.size() <= longest_ordered_window) return std::nullopt;
    return followed<exact_spread>(here, {&cells, 1}, std::bit_cast<std::uintptr_t>(&kind),
                                  std::mem_fn(&exact_spread::result), &kind);
}

cell tally::result() const {
    const auto nothing = [](cell_visitor /*visit*/) {};
    tallied_cells cells{{}, *this, nothing};
    return finish_aggregate(*kind, cells);
}

cell aggregate_cells(const aggregate& kind, std::span<const cell> cells) {
    return aggregate_cells(
        kind, [&](cell_visitor visit) { visit(cells); }, cells.size());
}

const function& step_of(fold_kind kind) {
    static constexpr const function_handle* steps[] = {&ops::sum_step, &ops::product_step, &ops::squared_distance_step,
                                                       &ops::minimum_step, &ops::maximum_step};
    return **steps[static_cast<std::size_t>(kind)];
}

const lane_handle<2>& finish_spread(spread_kind kind) { return kind.is_root ? ops::root_of_mean : ops::mean; }

}  // namespace filldown
