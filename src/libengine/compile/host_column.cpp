#include "compile/host_column.hpp"

#include <tbb/enumerable_thread_specific.h>

#include <atomic>
#include <memory>
#include <mutex>

#include "functions/allowance.hpp"
#include "functions/host.hpp"
#include "functions/interpreter.hpp"
#include "functions/reference_arrays.hpp"
#include "store/book.hpp"
#include "support/parallel.hpp"
#include "value/shared_texts.hpp"

namespace filldown {
namespace {

constexpr std::size_t rows_per_call_piece = 2048;
constexpr std::size_t few_rows = 16;
/// An interpreted row may scan a whole range.
constexpr std::size_t rows_per_interpreted_piece = 64;

/// No cell has these bits.
constexpr cell no_value = cell::from_bits(cell_bits::exponent);

cell read_one_value(context& here, const operand& result, range_mode mode) {
    if (result.as_lambda() != nullptr || result.as_area_list() != nullptr) return no_value;
    if (result.as_area() != nullptr && mode == range_mode::intersect) return here.read_single(result);
    const grid cells = here.read(result);
    return cells.size() == 1 ? cells[0] : no_value;
}

/// A row's result, or `no_value` if the column must be given up.
inline cell one_value(context& here, const operand& result, range_mode mode) {
    const cell value = result.as_cell() != nullptr ? *result.as_cell() : read_one_value(here, result, mode);
    return here.blocked || !here.uncomputable.empty() ? no_value : value;
}

/// Not inlined, so that the calls which need no allowance stay small.
[[gnu::noinline]] operand call_within_allowance(context& here, const function& callee, std::span<const operand> given) {
    const allowance spending(here);
    return callee.host(here, given);
}

void aim_at_row(context& here, const context& first, std::size_t row) {
    here.caller.first_row = here.caller.last_row = first.caller.first_row + static_cast<std::int32_t>(row);
    here.run_row = row;
}

/// Writes the results of some rows into their column. False if that must be given up.
using piece_filler = function_ref<bool(context&, row_list, cell*)>;

std::optional<slice> fill_column(context& first, std::size_t rows, std::size_t grain, const row_filter& needed,
                                 piece_filler fill) {
    const slice column = slice::allocate(element_type::cell, rows, buffer::residence::host);
    const std::span<cell> results = column.edit();
    std::atomic<bool> gave_up = false;
    std::mutex mutex;
    parallel_for(results.size(), grain, [&](std::size_t first_row, std::size_t last_row) {
        context here(first.workbook, first.calculation);
        here.caller = first.caller;
        here.run_literals = first.run_literals;
        here.mode = first.mode;
        std::vector<std::uint32_t> room;
        for (std::size_t row = first_row; row < last_row && !gave_up; row += grain) {
            const std::span<cell> piece = results.subspan(row, std::min(grain, last_row - row));
            if (fill(here, needed.take(row, row + piece.size(), results.data(), room), results.data())) {
                column.storage->add_types(types_of(piece));
            } else {
                gave_up = true;
            }
        }
        const std::scoped_lock lock(mutex);
        first.blocked = first.blocked || here.blocked;
        if (!here.uncomputable.empty()) first.uncomputable = here.uncomputable;
    });
    return gave_up ? std::nullopt : std::optional(column);
}

/// One thread's memory of the calls down a column.
class recent_calls {
public:
    recent_calls(std::span<const cell* const> arguments, std::size_t rows)
        : repeats(arguments, std::min(rows, most_recalled), looks_to_a_call),
          expected_(std::min(rows, most_recalled / 4)) {}

    repeated_rows repeats;

    /// It gives up once most are new.
    void share_results(const text_pool& pool, row_list rows, cell* results) {
        if (credit_ <= 0 || !results[rows.front()].is_text()) return;
        if (!texts_) texts_.emplace(pool, expected_);
        for (const std::uint32_t row : rows) {
            const cell own = results[row];
            if (own.is_text()) results[row] = texts_->share(pool.view(own), [&] { return own; });
            credit_ += own != results[row] ? 1 : -1;
        }
    }

private:
    static constexpr std::size_t most_recalled = 1 << 15;
    static constexpr std::ptrdiff_t looks_to_a_call = 5;

    std::optional<shared_texts> texts_;
    std::size_t expected_;
    std::ptrdiff_t credit_ = 2048;
};

template <class Compute>
bool fill_each(row_list rows, cell* results, const Compute& compute) {
    for (const std::size_t row : rows) {
        results[row] = compute(row);
        if (results[row] == no_value) return false;
    }
    return true;
}

/// The arguments for `function::host_rows`; none unless each is one value in every row.
std::vector<cell_column> as_cell_columns(std::span<const operand> fixed,
                                         std::span<const std::pair<std::size_t, const cell*>> varying) {
    static constexpr cell blank;
    std::vector<cell_column> columns;
    for (const operand& each : fixed) {
        if (each.as_cell() == nullptr && !each.is_omitted()) return {};
        columns.push_back({each.is_omitted() ? &blank : each.as_cell(), 0, each.is_omitted()});
    }
    for (const auto& [index, cells] : varying) columns[index] = {cells, ~0U, false};
    return columns;
}

}  // namespace

std::optional<slice> call_down_column(context& first, std::size_t rows, range_mode read_mode, const function& callee,
                                      std::span<const column_argument> arguments, const row_filter& needed,
                                      bool shares_texts) {
    std::vector<operand> fixed(std::max<std::size_t>(arguments.size(), callee.parameter_count - callee.repeated));
    std::vector<std::pair<std::size_t, const cell*>> varying;
    for (std::size_t index = 0; index < fixed.size(); ++index) {
        if (index >= arguments.size()) {
            fixed[index] = default_argument(callee, index);
        } else if (const slice* column = std::get_if<slice>(&arguments[index])) {
            varying.emplace_back(index, column->cells().data());
        } else {
            fixed[index] = std::get<operand>(arguments[index]);
        }
    }
    std::vector<const cell*> columns;
    for (const auto& [index, cells] : varying) columns.push_back(cells);
    const bool may_recur = !varying.empty() && rows > few_rows && !callee.has(trait::reads_caller);
    const std::vector<cell_column> singles = as_cell_columns(fixed, varying);
    const bool may_run_long = singles.size() < fixed.size();
    const bool has_own_loop = callee.host_rows != nullptr && !may_run_long && !callee.has(trait::reads_caller);
    tbb::enumerable_thread_specific<recent_calls> remembered(std::span<const cell* const>(columns), rows);
    const auto fill = [&](context& here, row_list listed, cell* results) {
        std::vector<operand> given = fixed;
        const auto call = [&](std::size_t row) {
            aim_at_row(here, first, row);
            // A varying argument is never more than a cell, so there is nothing to destroy.
            for (const auto& [index, cells] : varying) std::construct_at(&given[index], cells[row]);
            return one_value(here, may_run_long ? call_within_allowance(here, callee, given) : callee.host(here, given),
                             read_mode);
        };
        const auto call_each = [&](row_list some) {
            if (!has_own_loop) return fill_each(some, results, call);
            callee.host_rows(here, singles.data(), some, results);
            return !here.blocked && here.uncomputable.empty();
        };
        if (!may_recur) return call_each(listed);
        recent_calls& recent = remembered.local();
        return recent.repeats.fill(listed, results, [&](row_list fresh) {
            for (const cell* column : columns) here.workbook.texts.prefetch(column, fresh);
            if (!call_each(fresh)) return false;
            if (shares_texts) recent.share_results(here.workbook.texts, fresh, results);
            return true;
        });
    };
    return fill_column(first, rows, rows_per_call_piece, needed, fill);
}

std::optional<slice> evaluate_down_column(context& first, std::size_t rows, range_mode read_mode,
                                          function_ref<operand(context&)> value, const row_filter& needed) {
    const auto fill = [&](context& here, row_list listed, cell* results) {
        return fill_each(listed, results, [&](std::size_t row) {
            aim_at_row(here, first, row);
            return one_value(here, value(here), read_mode);
        });
    };
    return fill_column(first, rows, rows_per_interpreted_piece, needed, fill);
}

std::optional<cell> single_result(context& here, const operand& result, range_mode read_mode) {
    const cell value = one_value(here, result, read_mode);
    return value != no_value ? std::optional(value) : std::nullopt;
}

std::optional<term> compute_once(executor& work, const operation& call) {
    const operand value = evaluate(work.here(), *call.source);
    const cell known = one_value(work.here(), value, range_mode::array);
    if (known != no_value) return work.constant(known);
    if (value.as_area() == nullptr || call.read_mode == range_mode::array) return std::nullopt;
    work.store_results();
    const std::optional<slice> beside =
        evaluate_down_column(work.here(), work.rows(), call.read_mode, [&](context& /*row*/) { return value; });
    return beside ? std::optional(work.load(*beside)) : std::nullopt;
}

std::optional<term> call_on_host(executor& work, const operation& call) {
    return call_for_rows(work, call, work.rows_needing(call));
}

std::optional<term> call_for_rows(executor& work, const operation& call, const row_filter& needed) {
    const function& callee = call.callee();
    std::vector<column_argument> given;
    std::vector<term> varying;
    bool reads_cells = callee.result == result_kind::any_operand || callee.has(trait::reads_anywhere);
    for (const argument& each : call.arguments) {
        if ((!takes_one_value(callee.parameter_at(given.size())) && each.is_fixed()) || each.is_omitted()) {
            const operand fixed = *work.fixed_value(each);
            if (makes_references(*each.source) && fixed.as_matrix() != nullptr) return std::nullopt;
            reads_cells = reads_cells || !fixed.is_omitted();
            given.emplace_back(fixed);
        } else if (const std::optional<cell> known = work.constant_value(work.value_of(each))) {
            given.emplace_back(operand(*known));
        } else {
            given.emplace_back(slice());
            varying.push_back(work.value_of(each));
        }
    }
    const std::vector<slice> columns = work.materialize(varying, element_type::cell, buffer::residence::host);
    auto next = columns.begin();
    for (column_argument& each : given) {
        if (std::holds_alternative<slice>(each)) each = *next++;
    }
    if (reads_cells) work.store_results();
    const std::optional<slice> results =
        call_down_column(work.here(), work.rows(), call.read_mode, callee, given, needed, !work.destination(call));
    return results ? std::optional(work.load(*results)) : std::nullopt;
}

std::optional<term> call_columnwise(executor& work, const operation& call) {
    std::vector<slice> columns;
    for (const argument& each : call.arguments) columns.push_back(work.materialize(work.value_of(each)));
    return work.load(call.callee().columnwise(work.here(), call.callee(), columns, work.rows()));
}

}  // namespace filldown
