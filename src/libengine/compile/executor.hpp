// Runs a plan: its steps become typed terms as their results are needed, and its operations run on the engines.
#pragma once

#include "compile/plan.hpp"
#include "compile/row_filter.hpp"
#include "compile/workspace.hpp"

namespace filldown {

struct run_environment {
    book& workbook;
    dispatcher& engines;
    calculation_view* calculation = nullptr;
};

struct plan_outcome {
    /// The next run spilled, read a cell that was not ready, or met something that cannot be computed, and has to be
    /// evaluated cell by cell. Of a recurrence, all are done or none.
    std::size_t runs_done = 0;
    /// Operations whose data did not suit their strategy, and that were interpreted row by row instead.
    std::size_t fallbacks = 0;
};

/// Stores the runs' values in the book, where their cells must have been reserved.
plan_outcome execute_plan(const run_environment& environment, const plan& planned, std::span<const run> runs);

/// Evaluates the lane steps of a plan. Each method throws `not_available` if there is no value to be had.
class step_evaluator : public workspace {
public:
    step_evaluator(const plan& planned, context& here, dispatcher& engines, std::size_t rows)
        : workspace(here, engines, rows), plan_(planned), values_(planned.steps.size()) {}

    const plan& steps() const { return plan_; }
    term evaluate(term step);

protected:
    /// Nothing to have a call or a coercion evaluated from its operands.
    virtual std::optional<term> evaluate_leaf(term step) = 0;

private:
    term evaluate_call(const plan_step& step);

    const plan& plan_;
    std::vector<std::optional<term>> values_;
};

/// What a strategy works with. Its lanes are the rows of the runs.
class executor : public step_evaluator {
public:
    using step_evaluator::step_evaluator;

    /// Throws `not_available` unless it is one value.
    term value_of(const argument& given) { return given.one ? evaluate(given.one->value) : throw not_available(); }
    /// An argument that is the same in every row; otherwise nothing.
    std::optional<operand> fixed_value(const argument& given);
    /// The same, if it is one value.
    std::optional<cell> fixed_cell(const argument& given);
    /// An argument that is a range on one sheet; otherwise nothing.
    std::optional<moving_area> range_of(const argument& given);

    /// TRUE in the rows in which the formula may use the call's result.
    term is_needed(const operation& call);
    /// Those rows, or those in which `wanted` is TRUE.
    row_filter rows_needing(const operation& call) { return rows_where(is_needed(call), call); }
    row_filter rows_where(term wanted, const operation& call);

    /// The cells of a one-column area. Throws `not_available` if they are still being computed.
    slice column(const area& cells);
    /// The cell `first` in the first row, the one below it in the second, and so on.
    virtual term moving_cell(address first) = 0;
    /// Whether some of the cells are a recurrence's own, which are computed only when its rows are scanned.
    virtual bool awaits_scan(const area& cells) const = 0;
    /// As `gather`, from one such column, for rows that read only above themselves.
    virtual term gather_in_scan(const area& cells, term position) = 0;
    /// In each row of the scan, what `next` makes of its value in the row above; for the first row, of `initial`.
    virtual term carry(cell initial, function_ref<term(term)> next) = 0;
    /// Row by row. Nothing if some row gives more than one value, once that is taken in `mode`.
    virtual std::optional<term> interpret(const expression& part, range_mode mode, const row_filter& needed) = 0;
    /// Stores the runs before this one, so that the interpreter can read them from any thread.
    virtual void store_results() = 0;
    /// The run's own cells, if the call is its whole formula. A strategy may write its results there, none of them
    /// blank, and return a `load` of them; that saves a copy.
    virtual std::optional<slice> destination(const operation& call) = 0;

    /// Set by a strategy that had a device do nearly all the work, so that the report counts the cells as the device's.
    bool is_device_work = false;
};

}  // namespace filldown
