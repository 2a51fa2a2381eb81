// The axis of a sweep: each lane is a scenario, and all of them stand in one cell.
#pragma once

#include <absl/container/flat_hash_set.h>

#include <map>

#include "compile/lowering.hpp"
#include "compile/sweep/paths.hpp"
#include "functions/criteria.hpp"

namespace filldown {

/// A call of SUMIFS or its like: the function, the range that it folds, and each tested range with its relation
/// to a term.
using conditional_question =
    std::tuple<const conditional_form*, area, std::vector<std::tuple<area, relation, std::uint32_t>>>;
/// A call that is the same in every row, with the sheet and the column that it stands in.
using fixed_call = std::tuple<const expression*, demand, std::int32_t, std::int32_t>;

/// What a column of formulas would otherwise lower again for each cell.
struct known_answers {
    std::map<conditional_question, term> conditionals;
    absl::flat_hash_map<fixed_call, lowered> fixed_calls;
};

/// A workbook's cells, of which some vary from one scenario to another. Those are traced as they are read.
class model_cells {
public:
    virtual term at(address place) = 0;
    /// Without tracing them.
    virtual bool may_vary(const area& cells) const = 0;
    /// Its top rows, below which it is blank in every scenario.
    virtual area used_part(const area& cells) const = 0;
    /// To it, cells are ready if they are the same in every scenario.
    virtual calculation_view& constant_view() = 0;
    /// To it, all cells are ready, with the values of the one scenario that the book holds.
    virtual calculation_view& present_view() = 0;
    // Each is null while a cell may have more than one term.
    virtual running_tallies* tallies() = 0;
    virtual known_answers* answers() = 0;

    /// The latest cells that were read through `present_view`.
    std::optional<area> last_read;

protected:
    ~model_cells() = default;
};

/// What the cells of a model share while it is compiled.
struct sweep_compilation {
    traced_model& built;
    lookup_tables tables;
    example_scenarios examples;
    absl::flat_hash_map<std::vector<term>, std::vector<term>> sorted_lists;
    /// Whether an IF that goes one way in all the examples is assumed to, so that it is known which cells it reads.
    bool assumes_steady_branches = false;
    std::optional<area> data_table;
    /// What the effort of compiling is held against.
    std::size_t scenarios = 0, steps_earned = 0, cells_read = 0;
};

/// What is the same in every scenario is computed now. Each method throws not_vectorizable for what lanes cannot do.
class scenario_axis final : public axis {
public:
    /// `aim` points a context at the cell.
    scenario_axis(sweep_compilation& whole, model_cells& cells, function_ref<void(context&)> aim);

    /// What the formula shows in `filled`, row by row. An array that spills has to be of that size.
    std::vector<term> lower_formula(const expression& root, const area& filled, bool spills);
    term collated(term left, term right);
    [[noreturn]] void give_up(const std::string& cause) const;
    void credit(std::optional<address> origin) override;

    /// Whether every scenario reads the cell that is being read, provided that the formula turns out to have one path.
    bool reads_for_certain() const { return open_branches == 0; }
    bool has_one_path() const { return paths_.is_only_one(); }

private:
    friend class body_tracer;
    friend class range_unroller;

    term_builder& terms() override { return terms_; }
    const context& here() const override { return here_; }
    std::optional<std::int32_t> last_row_offset() const override { return std::nullopt; }
    term cell_at(address place, bool /*moves*/) override { return cells_.at(place); }
    term run_literal(std::uint32_t index) override;
    term random_draw(const expression& call, std::size_t draw) override;
    bool can_unroll(const moving_area& range, unrolling purpose) override;
    area used_part(const area& cells) const override { return cells_.used_part(cells); }
    running_tallies* tallies() override { return cells_.tallies(); }
    std::optional<term> elements_of(const lowered& /*array*/) override { return std::nullopt; }
    term unless_failed(term value, term outcome) override;
    std::optional<lowered> fold(const expression& call, std::span<const lowered> arguments, demand wanted) override;
    lowered call(const expression& call, std::vector<lowered> arguments, demand wanted) override;
    lowered interpret(const expression& part, demand wanted) override;
    lowered on_each_path(const expression& call, demand wanted, function_ref<lowered()> lower) override;
    std::optional<cell> assumed_condition(const expression& call, term condition) override;
    std::size_t assumptions() const override { return paths_.depth(); }

    lowered merge_paths(const expression& call, demand wanted, function_ref<lowered()> lower);
    std::optional<operand> if_constant(function_ref<operand()> compute);
    std::optional<operand> constant_operand(const lowered& given, parameter kind);
    term_array cells_of(const lowered& given);
    std::optional<lowered> call_in_lanes(const expression& call, const function& callee,
                                         std::span<const lowered> arguments, demand wanted);
    std::optional<lowered> call_for_each_element(const expression& call, std::span<const lowered> arguments);
    cell assume_argument(const function& callee, term value, parameter kind);
    std::optional<lowered> look_up_in_constants(const expression& call, std::span<const lowered> arguments,
                                                demand wanted);
    std::optional<lowered> specialize(const expression& call, std::span<const lowered> arguments, demand wanted);
    const function& pass_over_cells(const expression& call, std::vector<lowered>& arguments);
    traced host_argument(const function& callee, const lowered& given, parameter kind);
    lowered call_on_host(const expression& call, const function& callee, std::span<const lowered> arguments,
                         demand wanted);
    term_array add_host_call(const function& callee, std::vector<traced> arguments, std::size_t rows,
                             std::size_t columns, bool may_change_size = false);

    sweep_compilation& whole_;
    term_graph& terms_;
    model_cells& cells_;
    context here_, present_;
    path_explorer paths_;
    lowering lowering_{*this};
    /// The calls that need not be lowered again on another path.
    absl::flat_hash_map<std::pair<const expression*, demand>, lowered> on_any_path_;
    /// The IFs whose branches cannot be lowered side by side.
    absl::flat_hash_set<const expression*> split_;
    /// The calls that give an array or a range on some path, and so leave their paths to the call around them.
    absl::flat_hash_set<const expression*> unmerged_;
};

// Each gives nothing unless the function and its arguments are of its kind.
/// By running its body on stand-ins: one that is `traced`, one that `rearranges`, or a lookup.
std::optional<lowered> trace_body(scenario_axis& along, const expression& call, std::span<const lowered> arguments);
/// An order statistic, or COUNTIFS or one of its kind.
std::optional<term> unroll_ranges(scenario_axis& along, const function& callee, std::span<const lowered> arguments);

}  // namespace filldown
