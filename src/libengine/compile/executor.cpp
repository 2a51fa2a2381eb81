#include "compile/executor.hpp"

#include "compile/arrays/elements.hpp"
#include "compile/host_column.hpp"
#include "compile/recurrence.hpp"
#include "functions/interpreter.hpp"
#include "functions/random.hpp"
#include "store/overhanging_views.hpp"
#include "support/scoped.hpp"

namespace filldown {
namespace {

/// The context must exist before the executor that refers to it.
struct executor_context {
    context own;
};

/// As a calculation_view, it answers for its own runs, which the calculation still takes for out of date.
class run_executor final : executor_context, public executor, calculation_view {
public:
    run_executor(const run_environment& environment, const plan& planned, std::span<const run> runs)
        : executor_context{context(environment.workbook, this)},
          executor(planned, own, environment.engines, runs[0].cells.rows()),
          environment_(environment),
          runs_(runs) {}

    plan_outcome execute_all() {
        while (results_.size() < steps().results.size() && add_next_result()) continue;
        if (steps().is_recurrence && results_.size() < runs_.size()) return {};
        own.blocked = false;
        store_results();
        if (steps().is_recurrence) scan_rows();
        if (is_device_work) runs_on_device_ = results_.size();
        engines().count_cells(runs_on_device_ * rows(), false);
        engines().count_cells((results_.size() - runs_on_device_) * rows(), true);
        return {results_.size(), fallbacks_};
    }

private:
    using action = plan_step::action;

    bool has_given_up() const { return own.blocked || !own.uncomputable.empty(); }

    const expression& current_root() const {
        return std::next(steps().formulas.begin(), static_cast<std::ptrdiff_t>(results_.size()))->root();
    }

    bool add_next_result() {
        const std::size_t index = results_.size();
        const run& next = runs_[index];
        next.aim(own, next.cells.first_row);
        std::optional<term> value;
        try {
            value = evaluate(steps().results[index]);
        } catch (const not_available&) {
            // A part may be an array in some row, and the whole formula one value all the same.
            if (!has_given_up() && interpreted_in_vain_ != &current_root())
                value = interpret(current_root(), next.mode, {});
            ++fallbacks_;
        }
        if (!value || has_given_up()) return false;
        results_.push_back(stored(*value, element_type::cell) == cells_of(index) ? *value : shown(*value));
        return true;
    }

    std::optional<term> evaluate_leaf(term index) override {
        for (std::size_t run_index = 0; run_index < results_.size(); ++run_index) {
            if (steps()[index].callee == &*ops::shown && steps()[index].operands[0] == steps().results[run_index])
                return results_[run_index];
        }
        const plan_step& step = steps()[index];
        switch (step.does) {
            case action::row: return row_index();
            case action::fixed_cell: return constant(own.read_single(area::of(step.place)));
            case action::column: return moving_cell(step.place);
            case action::carried: return carried_cell_at(step.place, step.immediate);
            case action::run_literal: return load(run_at(step.place).literals[step.immediate]);
            case action::random: {
                const book_settings& settings = own.workbook.settings;
                return call(ops::uniform, random_stream(settings.seed, step.place, *step.source, step.immediate),
                            call(ops::add, row_index(), step.place.row), settings.scenario);
            }
            case action::checked:
                if (holds_anywhere(is_error(plans::lazy{this, evaluate(step.operands[1])}))) throw not_available();
                return evaluate(step.operands[0]);
            case action::operation: return perform(steps().operations[step.immediate]);
            default: return std::nullopt;
        }
    }

    const run& run_at(address first) const {
        return *std::ranges::find(runs_, first, [](const run& each) { return each.cells.corner(); });
    }

    term perform(const operation& call) {
        const run& holder = runs_[call.run_index];
        const scoped caller(own.caller, area::of(holder.cells.corner()));
        const scoped literals(own.run_literals, std::span<const slice>(holder.literals));
        std::optional<term> value;
        if (call.chosen.run != nullptr) {
            try {
                const scoped mode(own.mode, mode_of(*call.source));
                value = call.chosen.run(*this, call);
                if (value) value = plans::patch_single_cells(*this, call, *value);
            } catch (const not_available&) {
                value.reset();
            }
            fallbacks_ += value ? 0 : 1;
        }
        if (!value && !has_given_up()) value = interpret(*call.source, call.read_mode, rows_needing(call));
        return value && !has_given_up() ? *value : throw not_available();
    }

    std::optional<term> interpret(const expression& part, range_mode mode, const row_filter& needed) override {
        store_results();
        const bool is_whole_formula = &part == &current_root();
        const std::optional<slice> results = evaluate_down_column(
            own, rows(), mode,
            [&](context& row) { return is_whole_formula ? evaluate_result(row, part) : filldown::evaluate(row, part); },
            needed);
        if (!results) interpreted_in_vain_ = &part;
        return results ? std::optional(load(*results)) : std::nullopt;
    }

    term moving_cell(address first) override {
        const area cells = area::of(first).part(0, 0, rows(), 1);
        if (const std::optional<std::size_t> index = scanned_run_in(cells)) {
            if (first.row < runs_[*index].cells.first_row) return carried_cell_at(first, *index);
            if (cells == runs_[*index].cells && *index < results_.size()) return results_[*index];
        }
        own.blocked = own.blocked || !is_ready(cells);
        if (own.blocked) throw not_available();
        // A wide range may reach far past the data, and each of its columns would take memory.
        return grid(own.workbook, cells).used_rows() == 0 ? constant({}) : load(views_.view(cells));
    }

    std::optional<std::size_t> scanned_run_in(const area& cells) const {
        for (std::size_t index = 0; index < runs_.size(); ++index) {
            if (is_scanned(index) && runs_[index].cells.intersects(cells)) return index;
        }
        return std::nullopt;
    }
    bool awaits_scan(const area& cells) const override { return scanned_run_in(cells).has_value(); }

    term gather_in_scan(const area& cells, term position) override {
        const std::size_t index = *scanned_run_in(cells);
        const std::int32_t rows_above = runs_[index].cells.first_row - cells.first_row;
        if (rows_above <= 0 || cells.last_row >= runs_[index].cells.last_row) throw not_available();
        const slice above = column(cells.part(0, 0, rows_above, 1));
        // No position lies beyond the run, but to fall back on a carried cell keeps the gather inside the scan.
        const term own_cell =
            gather(cells_of(index), call(ops::subtract, position, rows_above), carried_from(cells_of(index), {}));
        return gather(above, position, own_cell);
    }

    term carry(cell initial, function_ref<term(term)> next) override {
        const slice states = slice::allocate(element_type::cell, rows(), buffer::residence::host);
        const term state = next(carried_from(states, initial));
        return states_.emplace_back(term_output{state, states}).value;
    }

    term carried_from(const slice& results, cell initial) {
        carried_.push_back({results, slice::copy_of({&initial, 1})});
        return carried(carried_.size() - 1);
    }

    term carried_cell_at(address first, std::size_t run_index) {
        if (!is_scanned(run_index)) return moving_cell(first);
        const auto rows_back = static_cast<std::size_t>(runs_[run_index].cells.first_row - first.row);
        const area above = area::of(first).part(0, 0, rows_back, 1);
        own.blocked = own.blocked || !is_ready_outside(above);
        if (own.blocked) throw not_available();
        carried_.push_back({cells_of(run_index), own.workbook.view(above)});
        return carried(carried_.size() - 1);
    }

    std::optional<slice> destination(const operation& call) override {
        return call.source == &current_root() ? std::optional(cells_of(results_.size())) : std::nullopt;
    }

    slice cells_of(std::size_t run_index) const {
        const area& cells = runs_[run_index].cells;
        return environment_.workbook.sheets[cells.sheet].column(cells.first_column).reserve(cells.first_row, rows());
    }

    bool is_scanned(std::size_t run_index) const {
        return steps().is_recurrence && (run_index >= results_.size() || depends_on_carried(results_[run_index]));
    }

    void store_results() override {
        // A thread that interprets rows may get here too, but only once there is nothing left to store.
        if (results_stored_ == results_.size()) return;
        std::vector<term_output> outputs;
        for (std::size_t index = std::exchange(results_stored_, results_.size()); index < results_.size(); ++index) {
            if (!is_scanned(index) && stored(results_[index], element_type::cell) != cells_of(index))
                outputs.push_back({results_[index], cells_of(index)});
        }
        if (!outputs.empty() && !compute(outputs).is_cpu) runs_on_device_ += outputs.size();
    }

    /// What the recurrence reads but does not change is computed as columns first.
    void scan_rows() {
        std::vector<term_output> outputs;
        std::vector<bool> is_needed(size());
        for (std::size_t index = 0; index < runs_.size(); ++index) {
            if (is_scanned(index)) outputs.push_back({results_[index], cells_of(index)});
        }
        outputs.insert(outputs.end(), states_.begin(), states_.end());
        for (const term_output& each : outputs) is_needed[each.value.index] = true;
        std::vector<term> inputs;
        for (auto index = static_cast<std::uint32_t>(size()); index-- > 0;) {
            if (!is_needed[index]) continue;
            if (!depends_on_carried({index}) && (*this)[{index}].kind == step_kind::call) inputs.push_back({index});
            if (!depends_on_carried({index})) continue;
            for (const std::uint32_t operand : (*this)[{index}].operands()) is_needed[operand] = true;
        }
        materialize(inputs, element_type::cell, buffer::residence::host);
        scan(extract(outputs), carried_, rows(), own);
    }

    bool is_ready_outside(const area& cells) const {
        return environment_.calculation == nullptr || environment_.calculation->is_ready(cells);
    }

    bool is_ready(const area& cells) override {
        std::vector<std::int32_t> own_columns;
        for (std::size_t index = 0; index < runs_.size(); ++index) {
            if (!runs_[index].cells.intersects(cells)) continue;
            if (index >= results_.size() || is_scanned(index)) return false;
            own_columns.push_back(runs_[index].cells.first_column);
        }
        if (own_columns.empty()) return is_ready_outside(cells);
        store_results();

        // The calculation is asked about the rest: above the runs, below them, and between their columns.
        const auto is_ready_if_any = [&](std::int32_t top, std::int32_t left, std::int32_t bottom, std::int32_t right) {
            return top > bottom || left > right || is_ready_outside({cells.sheet, top, left, bottom, right});
        };
        const std::int32_t top = std::max(cells.first_row, runs_[0].cells.first_row),
                           bottom = std::min(cells.last_row, runs_[0].cells.last_row);
        std::ranges::sort(own_columns);
        own_columns.push_back(cells.last_column + 1);
        std::int32_t left = cells.first_column;
        return is_ready_if_any(cells.first_row, left, top - 1, cells.last_column) &&
               is_ready_if_any(bottom + 1, left, cells.last_row, cells.last_column) &&
               std::ranges::all_of(own_columns, [&](std::int32_t next) {
                   return is_ready_if_any(top, std::exchange(left, next + 1), bottom, next - 1);
               });
    }
    std::optional<std::string> formula_text(address at) override {
        return environment_.calculation != nullptr ? environment_.calculation->formula_text(at) : std::nullopt;
    }
    std::optional<area> spill_from(address anchor) override {
        return environment_.calculation != nullptr ? environment_.calculation->spill_from(anchor) : std::nullopt;
    }
    std::vector<area> subtotals_in(const area& cells) override {
        return environment_.calculation != nullptr ? environment_.calculation->subtotals_in(cells)
                                                   : std::vector<area>();
    }

    const run_environment& environment_;
    const std::span<const run> runs_;
    overhanging_views views_{environment_.workbook};
    std::vector<term> results_;
    std::vector<carried_column> carried_;
    std::vector<term_output> states_;  ///< Of `carry`.
    const expression* interpreted_in_vain_ = nullptr;
    std::size_t results_stored_ = 0, runs_on_device_ = 0, fallbacks_ = 0;
};

}  // namespace

plan_outcome execute_plan(const run_environment& environment, const plan& planned, std::span<const run> runs) {
    plan_outcome outcome;
    environment.engines.with_fallback([&] { outcome = run_executor(environment, planned, runs).execute_all(); });
    return outcome;
}

term step_evaluator::evaluate(term index) {
    if (values_[index.index]) return *values_[index.index];
    const plan_step& step = plan_[index];
    std::optional<term> value =
        step.does == plan_step::action::constant ? constant(cell::from_bits(step.immediate)) : evaluate_leaf(index);
    if (!value && step.does == plan_step::action::coercion)
        value = coerced(evaluate(step.operands[0]), static_cast<parameter>(step.immediate));
    if (!value && step.does == plan_step::action::lane_call) value = evaluate_call(step);
    return *(values_[index.index] = value ? *value : throw not_available());
}

term step_evaluator::evaluate_call(const plan_step& step) {
    absl::InlinedVector<term, 8> arguments;
    for (const term operand : step.operands) {
        // A branch that no row takes is not computed.
        if (arguments.size() == 1 && step.callee->has(trait::selects) && constant_value(arguments[0])) {
            const auto [branch, value] =
                select_argument(here(), *step.callee, step.operands.size(), *constant_value(arguments[0]));
            return branch != 0 ? evaluate(step.operands[branch]) : constant(value);
        }
        arguments.push_back(evaluate(operand));
    }
    if (!step.callee->has(trait::is_random)) return apply(*step.callee, arguments);
    return apply(*step.callee, std::span(arguments).first(arguments.size() - 1), arguments.back());
}

std::optional<operand> executor::fixed_value(const argument& given) {
    if (!given.is_fixed()) return std::nullopt;
    operand value = given.range ? given.range->first : filldown::evaluate(here(), *given.source);
    return here().blocked || !here().uncomputable.empty() ? throw not_available() : value;
}

std::optional<cell> executor::fixed_cell(const argument& given) {
    return given.one && given.is_fixed() ? constant_value(value_of(given)) : std::nullopt;
}

std::optional<moving_area> executor::range_of(const argument& given) {
    if (given.range || !given.source->facts.may_be_reference) return given.range;
    const std::optional<operand> fixed = fixed_value(given);
    return fixed && fixed->as_area() != nullptr ? std::optional(moving_area{*fixed->as_area()}) : std::nullopt;
}

term executor::is_needed(const operation& call) {
    // Fewer are computed sooner than they are told apart.
    constexpr std::size_t fewest_rows_filtered = 256;
    if (rows() < fewest_rows_filtered) return constant(true);
    // Each call around it picks once more, with TRUE in this branch and FALSE in the others.
    term is_taken = constant(true);
    for (const auto& [around, branch] : call.branches) {
        const plan_step& step = steps()[around];
        absl::InlinedVector<term, 8> arguments(step.operands.size(), constant(false));
        arguments[0] = evaluate(step.operands[0]);
        arguments[branch] = is_taken;
        is_taken = apply(*step.callee, arguments);
    }
    return depends_on_carried(is_taken) ? constant(true) : is_taken;
}

row_filter executor::rows_where(term wanted, const operation& call) {
    if (constant_value(wanted)) return {};
    const result_kind kind = call.source->callee != nullptr ? call.callee().result : result_kind::any_value;
    return {materialize({&wanted, 1}, element_type::cell, buffer::residence::host)[0],
            kind == result_kind::text      ? empty_text
            : kind == result_kind::boolean ? cell(false)
                                           : cell(0)};
}

slice executor::column(const area& cells) {
    here().read(cells);
    return here().blocked ? throw not_available() : as_cells(here().workbook.view(cells));
}

}  // namespace filldown
