// Lowers runs along their rows, into the steps of a plan.
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "compile/arrays/correlation.hpp"
#include "compile/branches.hpp"
#include "compile/lowering.hpp"
#include "compile/plan.hpp"
#include "compile/strategies.hpp"
#include "compile/unrolled_order.hpp"
#include "functions/aggregate.hpp"
#include "store/book.hpp"

namespace filldown {

template <class Hash>
Hash AbslHashValue(Hash hash, const plan_step& step) {
    return Hash::combine(std::move(hash), step.does, step.immediate, step.place.row, step.place.column, step.callee,
                         step.operands);
}

namespace {

using action = plan_step::action;

/// Making the steps that sort a cell takes as long as interpreting so many rows.
constexpr std::size_t rows_to_a_sorted_cell = 32;

class plan_builder final : public term_builder {
public:
    explicit plan_builder(plan& built) : steps_(built.steps) {
        constexpr std::size_t usual_steps = 14;
        steps_.reserve(usual_steps);
        known_.reserve(usual_steps);
    }

    term add(plan_step step) {
        for (const term operand : step.operands) {
            step.by_row |= steps_[operand.index].by_row;
            step.by_element |= steps_[operand.index].by_element && step.does != action::operation;
            step.by_earlier_rows |= steps_[operand.index].by_earlier_rows;
        }
        const auto [found, is_new] = known_.try_emplace(step, term{static_cast<std::uint32_t>(steps_.size())});
        if (is_new) steps_.push_back(std::move(step));
        return found->second;
    }

    term constant(cell value) override { return add({action::constant, value.bits()}); }
    term apply(const function& callee, std::span<const term> arguments, std::optional<term> random) override {
        plan_step step{.does = action::lane_call, .callee = &callee, .operands = {arguments.begin(), arguments.end()}};
        if (random) step.operands.push_back(*random);
        return add(std::move(step));
    }
    term coerced(term value, parameter kind) override {
        return add({.does = action::coercion, .immediate = static_cast<std::uint64_t>(kind), .operands = {value}});
    }
    std::optional<cell> constant_value(term value) const override {
        const plan_step& step = steps_[value.index];
        return step.does == action::constant ? std::optional(cell::from_bits(step.immediate)) : std::nullopt;
    }
    /// The types of cells are known only when the plan runs.
    type_set types(term value) const override {
        const std::optional<cell> known = constant_value(value);
        return known ? known->type() : any_type;
    }

private:
    std::vector<plan_step>& steps_;
    absl::flat_hash_map<plan_step, term> known_;
};

/// Whether a call that may give a range or an array is likely to give one value.
bool usually_gives_one_value(const expression& call, std::span<const argument> arguments) {
    if (!may_be_many(call)) return true;
    if (call.kind != expression_kind::call) return false;
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        if (!takes_one_value(call.callee->parameter_at(index))) continue;
        const bool picks_whole_line = call.callee->plan == algorithm::index &&
                                      (arguments[index].is_omitted() || arguments[index].literal() == cell(0));
        if (!arguments[index].one || picks_whole_line) return false;
    }
    return !call.callee->is_lane() &&
           (call.callee->result != result_kind::any_operand || call.callee->has(trait::usually_single));
}

/// INDEX(B2:M2>0,0) is how a formula asks for an array without being entered as one.
bool picks_whole_array(const function& callee, std::span<const lowered> arguments) {
    const term_array* array = callee.plan == algorithm::index ? arguments[0].as<term_array>() : nullptr;
    const auto picks_all = [](const lowered& given) {
        return given.is_omitted() || (given.source->kind == expression_kind::literal && given.source->value == cell(0));
    };
    return array != nullptr && !array->is_reference && (array->rows == 1) != (array->columns == 1) &&
           arguments.size() <= 3 && std::ranges::all_of(arguments.subspan(1), picks_all);
}

bool reads_computed_array(const operation& call) {
    const auto is_computed = [](const argument& given) {
        return given.element || (!given.one && !given.range && !given.is_fixed());
    };
    return call.arguments.empty() || std::ranges::any_of(call.arguments, is_computed);
}

bool are_the_same(const argument& left, const argument& right) {
    const bool is_told_apart = left.range || left.one || left.element;
    return left.range == right.range && left.one == right.one && left.element == right.element &&
           left.is_omitted() == right.is_omitted() && (is_told_apart || left.source == right.source);
}

class row_axis final : public axis {
public:
    row_axis(plan& built, const book& source, std::span<const run> runs)
        : plan_(built), terms_(built), runs_(runs), here_(source) {}

    /// False if the next run gives arrays.
    bool plan_next_run() {
        const run& next = runs_[plan_.results.size()];
        next.aim(here_, next.cells.first_row);
        const expression& root = plan_.formulas.emplace_back(*next.formula, next.mode, here_.workbook).root();
        if (root.facts.is_always_many && next.mode == range_mode::array) return false;
        const demand wanted{next.mode, true};
        const std::optional<single> value = lowering_.one_value(lowering_.lower(root, wanted));
        plan_.results.push_back(value ? value->value : interpret(root, wanted).as<single>()->value);
        return true;
    }

    term_builder& terms() override { return terms_; }
    const context& here() const override { return here_; }
    std::optional<std::int32_t> last_row_offset() const override {
        return runs_[0].cells.last_row - runs_[0].cells.first_row;
    }

    term cell_at(address first, bool moves) override {
        if (!moves) return terms_.add({.does = action::fixed_cell, .place = first});
        const area cells = area::of(first).part(0, 0, runs_[0].cells.rows(), 1);
        for (std::size_t index = 0; index < runs_.size(); ++index) {
            const area& computed = runs_[index].cells;
            if (computed == cells && index < plan_.results.size()) return terms_.call(ops::shown, plan_.results[index]);
            if (computed.intersects(cells) && first.row < computed.first_row && is_scanned(index))
                return terms_.add({.does = action::carried,
                                   .immediate = index,
                                   .place = first,
                                   .by_row = true,
                                   .by_earlier_rows = true});
        }
        return terms_.add({.does = action::column, .place = first, .by_row = true});
    }
    term run_literal(std::uint32_t index) override {
        return terms_.add(
            {.does = action::run_literal, .immediate = index, .place = here_.caller.corner(), .by_row = true});
    }
    term random_draw(const expression& call, std::size_t draw) override {
        return terms_.add({.does = action::random,
                           .immediate = draw,
                           .place = here_.caller.corner(),
                           .source = &call,
                           .by_row = true});
    }

    bool can_unroll(const moving_area& range, unrolling purpose) override {
        const std::size_t size = range.first.size();
        if (purpose == unrolling::elementwise) return size <= most_unrolled_elements;
        // No algorithm can be given cells that the recurrence has yet to compute.
        if (range.slides() && size <= longest_ordered_window && awaits_scan(range)) return true;
        if (purpose == unrolling::sorting) return size * rows_to_a_sorted_cell <= runs_[0].cells.rows();
        return size <= most_unrolled_cells &&
               (purpose == unrolling::weighted_sum || range.first.rows() <= most_unrolled_rows);
    }

    std::optional<term> elements_of(const lowered& array) override {
        if (const each_element* known = array.as<each_element>()) return known->value;
        const argument given = as_argument(array);
        if (!given.range && !given.is_fixed()) return std::nullopt;
        const auto index = static_cast<std::size_t>(
            std::ranges::find_if(plan_.arrays, [&](const argument& known) { return are_the_same(known, given); }) -
            plan_.arrays.begin());
        if (index == plan_.arrays.size()) plan_.arrays.push_back(given);
        return terms_.add({.does = action::elements, .immediate = index, .by_element = true});
    }

    term unless_failed(term value, term outcome) override {
        return terms_.add({.does = action::checked, .operands = {value, outcome}});
    }

    std::optional<lowered> fold(const expression& call, std::span<const lowered> arguments, demand wanted) override {
        if (call.callee->is_lane() || call.facts.varies_by_row) return std::nullopt;
        return add_operation(call, arguments, wanted);
    }
    lowered call(const expression& call, std::vector<lowered> arguments, demand wanted) override {
        if (const std::optional<term> count = count_lines(*call.callee, arguments)) return {&call, single{*count}};
        if (std::optional<term_array> numbers = column_numbers(call, arguments)) return {&call, std::move(*numbers)};
        if (picks_whole_array(*call.callee, arguments)) return std::move(arguments[0]);
        if (const std::optional<term> found = sort_in_lanes(*call.callee, arguments)) return {&call, single{*found}};
        if (std::optional<term_array> results = call_for_each_element(call, arguments))
            return {&call, std::move(*results)};
        return add_operation(call, arguments, wanted);
    }
    lowered interpret(const expression& part, demand wanted) override { return add_operation(part, {}, wanted); }

private:
    bool is_scanned(std::size_t run_index) const {
        return plan_.is_recurrence &&
               (run_index >= plan_.results.size() || plan_[plan_.results[run_index]].by_earlier_rows);
    }
    bool awaits_scan(const moving_area& range) const {
        const area reached = range.first.joined(range.in_lane(*last_row_offset()));
        for (std::size_t index = 0; index < runs_.size(); ++index) {
            if (is_scanned(index) && runs_[index].cells.intersects(reached)) return true;
        }
        return false;
    }

    /// ROW, COLUMN, ROWS and COLUMNS of a reference whose place is known.
    std::optional<term> count_lines(const function& callee, std::span<const lowered> arguments) {
        const moving_area own{here_.caller, true, true};
        const moving_area* place = arguments.empty() ? &own : arguments[0].as<moving_area>();
        if (place == nullptr) return std::nullopt;
        const auto counting = [&](std::size_t first, int step) {
            const term row = terms_.add({.does = action::row, .by_row = true});
            return step == 0 ? terms_.constant(first) : terms_.call(step > 0 ? ops::add : ops::subtract, first, row);
        };
        const area& cells = place->first;
        if (callee.plan == algorithm::row_number && cells.rows() == 1 && place->top_moves == place->bottom_moves)
            return counting(cells.first_row + 1, int{place->top_moves});
        if (callee.plan == algorithm::column_number && cells.columns() == 1) return counting(cells.first_column + 1, 0);
        if (callee.plan == algorithm::column_count) return counting(cells.columns(), 0);
        if (callee.plan == algorithm::row_count)
            return counting(cells.rows(), int{place->bottom_moves} - int{place->top_moves});
        return std::nullopt;
    }

    /// COLUMN of a few columns.
    std::optional<term_array> column_numbers(const expression& call, std::span<const lowered> arguments) {
        if (call.callee->plan != algorithm::column_number || arguments.empty() || mode_of(call) != range_mode::array)
            return std::nullopt;
        const moving_area* place = arguments[0].as<moving_area>();
        if (place == nullptr || place->first.columns() > most_unrolled_elements) return std::nullopt;
        term_array numbers{1, place->first.columns(), {}, here_.caller.corner()};
        for (std::int32_t column = place->first.first_column; column <= place->first.last_column; ++column)
            numbers.cells.push_back(terms_.constant(column + 1));
        return numbers;
    }

    /// An order statistic of a few cells that differ from row to row.
    std::optional<term> sort_in_lanes(const function& callee, std::span<const lowered> arguments) {
        if (callee.plan != algorithm::order) return std::nullopt;
        const order_statistic statistic = statistic_of(callee);
        const bool is_one_list = statistic.kind != order_statistic::measure::median;
        if (is_one_list && !arguments[statistic.range_index()].source->facts.varies_by_row) return std::nullopt;
        const auto call = unrolled_order::of(lowering_, *this, callee, arguments, most_sorted_cells);
        return call ? std::optional(call->result(sort_terms(terms_, call->values), call->count())) : std::nullopt;
    }

    /// A short constant array in place of one value, as in SEARCH({"x","y"},A2), makes a call for each element.
    std::optional<term_array> call_for_each_element(const expression& call, std::vector<lowered> arguments) {
        if (call.callee->host == nullptr || call.callee->result == result_kind::any_operand || call.facts.is_random)
            return std::nullopt;
        std::vector<std::size_t> arrays;
        for (std::size_t index = 0; index < arguments.size(); ++index) {
            const lowered& given = arguments[index];
            if (!takes_one_value(call.callee->parameter_at(index)) && makes_references(*given.source))
                return std::nullopt;
            if (takes_one_value(call.callee->parameter_at(index)) && !lowering_.one_value(given))
                arrays.push_back(index);
        }
        if (arrays.size() != 1) return std::nullopt;
        const expression& array = definition_of(call.operands[arrays[0]]);
        if (array.kind != expression_kind::array || array.operands.size() > most_unrolled_elements) return std::nullopt;

        term_array results{array.operands.size() / array.index, array.index, {}, here_.caller.corner()};
        for (const expression& element : array.operands) {
            expression& own = plan_.calls_for_elements.emplace_back(call);
            own.facts.may_be_array = own.facts.is_always_many = false;
            own.operands[arrays[0]] = expression::literal(element.value);
            arguments[arrays[0]] = {&own.operands[arrays[0]], operand(element.value)};
            const std::optional<term> sorted = sort_in_lanes(*own.callee, arguments);
            results.cells.push_back(
                sorted ? *sorted : add_operation(own, arguments, {range_mode::array, true}).as<single>()->value);
        }
        return results;
    }

    argument as_argument(const lowered& given) {
        argument made{given.source, {}, lowering_.one_value(given)};
        if (const moving_area* range = given.as<moving_area>()) made.range = *range;
        if (const each_element* array = given.as<each_element>()) made.element = array->value;
        const term_array* cells = given.as<term_array>();
        if (cells != nullptr && !cells->is_single() && !made.is_fixed()) made.cells = *cells;
        return made;
    }

    std::vector<argument> arguments_of(const expression& call, std::span<const lowered> given) {
        std::vector<argument> arguments;
        for (const lowered& each : given) {
            argument& next = arguments.emplace_back(as_argument(each));
            if (!next.one && role_of(*call.callee, arguments.size() - 1) == array_role::paired)
                next.element = elements_of(each);
        }
        // SUMPRODUCT is the sum of one array.
        const auto has_elements = [](const argument& each) { return each.element.has_value(); };
        if (given.size() > 1 && call.callee->plan == algorithm::sum_product &&
            std::ranges::all_of(arguments, has_elements)) {
            for (const argument& factor : std::span(arguments).subspan(1))
                arguments[0].element = terms_.call(ops::product_of_numbers, *arguments[0].element, *factor.element);
            arguments = {{&call, {}, {}, arguments[0].element}};
        }
        return arguments;
    }

    /// Looks through an array formula for the calls that consume arrays which depend on the row.
    void find_sites(const expression& part, operation& whole, absl::flat_hash_set<const expression*>& seen) {
        if (!part.facts.varies_by_row || !seen.insert(&part).second) return;
        if (part.kind == expression_kind::shared) return find_sites(part.definition(), whole, seen);
        if (part.kind != expression_kind::call || part.callee->special != nullptr) {
            whole.reads_own_row = true;
            return;
        }
        const function& callee = *part.callee;
        whole.reads_own_row = whole.reads_own_row || callee.has(trait::reads_caller) || callee.has(trait::is_random);
        std::vector<lowered> given;
        for (const expression& operand : part.operands) {
            const bool takes_one = takes_one_value(callee.parameter_at(given.size()));
            given.push_back(lowering_.lower(operand, {takes_one ? mode_of(part) : range_mode::array}));
        }
        operation site{&part, whole.run_index, range_mode::array, arguments_of(part, given)};
        const std::optional<std::size_t> deciding =
            is_unnestable(plan_, site) ? plans::deciding_argument(plan_, site) : std::nullopt;
        for (std::size_t index = 0; index < site.arguments.size(); ++index) {
            const argument& each = site.arguments[index];
            const bool is_sampled =
                deciding && each.element && (index == *deciding || role_of(callee, index) >= array_role::paired);
            if (is_sampled || each.is_fixed()) continue;
            if (each.one) whole.row_values.push_back({&definition_of(*each.source), each.range, each.one});
            // A reference that a call gives has to be found again, to stay one.
            if (!each.one || (!each.range && each.source->facts.may_be_reference))
                find_sites(*each.source, whole, seen);
        }
        if (deciding) whole.sites.push_back(std::move(site));
    }

    lowered add_operation(const expression& source, std::span<const lowered> arguments, demand wanted) {
        operation added{&source, plan_.results.size(), wanted.mode};
        added.arguments = arguments_of(source, arguments);
        added.reads_scanned_cells = std::ranges::any_of(
            added.arguments, [&](const argument& given) { return given.range && awaits_scan(*given.range); });
        const bool intersects = wanted.mode == range_mode::intersect && source.facts.may_be_range;
        const bool is_one_value = wanted.expects_one_value || (intersects && !source.facts.may_be_array);
        if (!is_one_value && !usually_gives_one_value(source, added.arguments)) return {&source, opaque()};

        plan_step step{.does = action::operation,
                       .immediate = index_of(std::move(added)),
                       .by_row = source.facts.varies_by_row || intersects};
        const operation& shared = plan_.operations[step.immediate];
        step.by_earlier_rows = shared.reads_scanned_cells;
        for (const argument& given : shared.arguments) {
            if (given.one || given.element) step.operands.push_back(given.one ? given.one->value : *given.element);
            if (given.cells) std::ranges::copy(given.cells->cells, std::back_inserter(step.operands));
        }
        for (const argument& given : shared.row_values) step.operands.push_back(given.one->value);
        return {&source, single{terms_.add(std::move(step)), {}, source.facts.may_be_reference}};
    }

    std::size_t index_of(operation added) {
        const auto is_alike = [&](const operation& known) {
            if (known.read_mode != added.read_mode && added.source->facts.may_be_range) return false;
            if (known.source == added.source) return true;
            const function* callee = added.source->callee;
            return !added.arguments.empty() && known.source->callee == callee &&
                   mode_of(*known.source) == mode_of(*added.source) && !callee->has(trait::reads_caller) &&
                   !callee->has(trait::is_random) &&
                   (added.read_mode == range_mode::array || !added.source->facts.may_be_range ||
                    known.run_index == added.run_index) &&
                   std::ranges::equal(known.arguments, added.arguments, are_the_same);
        };
        const auto index =
            static_cast<std::size_t>(std::ranges::find_if(plan_.operations, is_alike) - plan_.operations.begin());
        if (index == plan_.operations.size()) {
            if (added.source->facts.varies_by_row && reads_computed_array(added)) {
                absl::flat_hash_set<const expression*> seen;
                find_sites(*added.source, added, seen);
            }
            added.chosen = choose_strategy(plan_, added, runs_[0].cells.rows(), here_.workbook.texts);
            plan_.operations.push_back(std::move(added));
            return plan_.operations.size() - 1;
        }
        return index;
    }

    plan& plan_;
    plan_builder terms_;
    std::span<const run> runs_;
    context here_;
    lowering lowering_{*this};
};

}  // namespace

plan plan_runs(const book& source, std::span<const run> runs, bool is_recurrence) {
    plan built{.is_recurrence = is_recurrence};
    row_axis rows(built, source, runs);
    while (built.results.size() < runs.size() && rows.plan_next_run()) continue;
    if (!built.operations.empty()) place_in_branches(built);
    return built;
}

}  // namespace filldown
