// SUM and its kind, where some argument is too long to unroll: each becomes a single cell or a window.
#include "compile/ranges/plans.hpp"
#include "compile/ranges/range_argument.hpp"
#include "compile/ranges/running_aggregates.hpp"
#include "compile/ranges/windows.hpp"
#include "compile/unrolled_calls.hpp"
#include "functions/handles.hpp"
#include "lanes/scalar_folds.hpp"

namespace filldown::plans {
namespace {

/// Up to this size, a fixed range is folded cell by cell, so that what follows it can still be one running fold.
constexpr std::size_t most_constant_cells = 12;

void add_range(const range_argument& range, std::vector<part>& parts) {
    if (range.is_fixed() && range.height() * range.width() <= most_constant_cells) {
        const slice values = range.cells(range.height());
        parts.insert(parts.end(), values.cells().begin(), values.cells().end());
    } else {
        parts.emplace_back(windowed{range.cells(), range.rows(), extent::of(range.rows())});
    }
}

/// Adds numbers for as long as the total stays near its size, so that none can snap to zero. Returns how many it added.
std::size_t add_plainly(double total, std::span<const cell> values, cell* totals) {
    const double least = std::max(std::abs(total) * 0x1p-20, std::numeric_limits<double>::min());
    const double most = std::min(std::abs(total) * 0x1p20, std::numeric_limits<double>::max());
    std::size_t count = 0;
    for (; count < values.size(); ++count) {
        total += unless_skipped(values[count], 0);
        if (!(std::abs(total) >= least && std::abs(total) <= most)) break;
        totals[count] = std::bit_cast<cell>(total);
    }
    return count;
}

void write_running_sums(std::span<const cell> values, std::span<cell> totals) {
    cell state, shown = 0;
    for (std::size_t row = 0; row < values.size();) {
        const bool has_snapped = shown != state;
        if (const std::size_t count =
                has_snapped ? 0 : add_plainly(state.number(), values.subspan(row), &totals[row])) {
            row += count;
            state = shown = totals[row - 1];
            continue;
        }
        const cell value = values[row];
        if (value.is_number() || value.is_error()) {
            state = fold_cells(fold_kind::sum, state, {&value, 1});
            shown = ops::snapped_sum(state, value);
        }
        totals[row++] = shown;
    }
}

/// A running total beside its numbers is written straight into the run's cells.
std::optional<term> running_in_place(executor& work, const operation& call, const aggregate& kind, const part& only) {
    const windowed* range = std::get_if<windowed>(&only);
    const bool is_beside = range != nullptr && range->rows.first.is_fixed() && range->reads.in_first_row == 1 &&
                           range->reads.growth == 1 && range->values.count == work.rows();
    if (!is_beside || &kind != &aggregates::snapped_sum) return std::nullopt;
    const std::optional<slice> cells = work.destination(call);
    if (!cells) return std::nullopt;
    const std::span<cell> totals = cells->edit();
    write_running_sums(range->values.cells(), totals);
    cells->storage->add_types(type_set(value_type::number) | totals.back().type());
    return work.load(*cells);
}

/// Whether it is a long row such as $B2:ZZ2, which is one cell longer in each column to the right.
bool expands_to_the_right(const argument& given) {
    const reference& target = given.source->target;
    return given.source->kind == expression_kind::reference && target.first_column.absolute &&
           !target.last_column.absolute && given.range && given.range->slides() && given.range->first.rows() == 1;
}

/// `place` is how many of the other parts come before the range. Those have to be constants, and the rest single
/// values.
std::optional<term> around_scanned(executor& work, const aggregate& kind, std::span<const part> parts,
                                   const moving_area& range, std::size_t place) {
    std::vector<cell> before;
    std::vector<term> after;
    for (const part& each : parts) {
        const cell* known = std::get_if<cell>(&each);
        if (std::holds_alternative<windowed>(each) || (before.size() < place && known == nullptr)) return std::nullopt;
        if (before.size() < place) {
            before.push_back(*known);
        } else {
            after.push_back(known != nullptr ? work.constant(*known) : std::get<lazy>(each).value);
        }
    }
    return aggregate_in_scan(work, kind, before, range, std::move(after));
}

}  // namespace

std::optional<term> aggregate_call(executor& work, const operation& call) {
    const aggregate& kind = *aggregate_of(call.callee());
    if (call.arguments.size() == 1 && expands_to_the_right(call.arguments[0])) {
        const area& row = call.arguments[0].range->first;
        if (!kind.spread) return aggregate_across(work, kind, row);
        // A lone cell's spread follows its range.
        if (row.columns() > longest_ordered_window) return std::nullopt;
    }
    std::vector<part> parts;
    std::optional<std::pair<moving_area, std::size_t>> scanned;
    for (const argument& given : call.arguments) {
        const bool is_moving_cell = given.one && !given.is_fixed();
        if (const auto range = is_moving_cell ? std::nullopt : range_argument::of(work, given)) {
            if (kind.counts_blanks_of_arrays && range->is_array()) return std::nullopt;
            if (!scanned && range->awaits_scan()) {
                scanned.emplace(range->place(), parts.size());
            } else {
                add_range(*range, parts);
            }
            continue;
        }
        single one{work.value_of(given), {}, given.one->is_of_unknown_origin};
        if (given.one->is_reference) one.is_reference = work.evaluate(*given.one->is_reference);
        const std::optional<term> listed = as_listed(work, kind, one);
        if (!listed) return std::nullopt;
        const std::optional<cell> known = work.constant_value(*listed);
        parts.push_back(known ? part(*known) : lazy{&work, *listed});
    }
    if (scanned) return around_scanned(work, kind, parts, scanned->first, scanned->second);
    if (const auto stored = parts.size() == 1 ? running_in_place(work, call, kind, parts[0]) : std::nullopt)
        return stored;
    return aggregate_parts(work, kind, std::move(parts));
}

std::optional<term> aggregate_ranges(executor& work, const aggregate& kind, std::span<const range_argument> ranges) {
    std::vector<part> parts;
    for (const range_argument& range : ranges) {
        if (range.is_short() && range.height() <= most_unrolled_rows) {
            std::ranges::copy(range.unrolled(), std::back_inserter(parts));
        } else {
            add_range(range, parts);
        }
    }
    return aggregate_parts(work, kind, std::move(parts));
}

}  // namespace filldown::plans
