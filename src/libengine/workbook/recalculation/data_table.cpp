// Computes a data table by substitution, recomputing only what lies between its inputs and its formulas.
#include "workbook/recalculation/data_table.hpp"

#include <fmt/core.h>

#include <set>

#include "workbook/range_cache.hpp"

namespace filldown {
namespace {

area row_above(const area& cells) {
    return {cells.sheet, cells.first_row - 1, cells.first_column - 1, cells.first_row - 1, cells.last_column};
}

area column_to_the_left(const area& cells) {
    return {cells.sheet, cells.first_row, cells.first_column - 1, cells.last_row, cells.first_column - 1};
}

/// The nodes that a table's formulas depend on; empty if that cannot be told.
std::vector<bool> upstream_of(const formula_graph& graph, const node& table) {
    std::vector<bool> is_upstream(graph.size());
    std::vector<const node*> waiting{&table};
    std::set<area> searched;
    const auto add = [&](const area& /*cells*/, node_id id) {
        if (!is_upstream[id]) waiting.push_back(&graph[id]);
        is_upstream[id] = true;
    };
    while (!waiting.empty()) {
        const node& reader = *waiting.back();
        waiting.pop_back();
        if (reader.needs().reads_anywhere) return {};
        for (const precedent& read : reader.needs().precedents) {
            const area cells = reach::of(read.target, reader.origins(), graph.workbook).cells;
            if (!cells.is_single() && !searched.insert(cells).second) continue;
            graph.places().visit(cells, add);
            for (const spill& each : graph.spills.meeting(cells))
                graph.places().visit(area::of(each.cells.corner()), add);
        }
    }
    return is_upstream;
}

/// Puts other values in an input cell, and the original back in the end.
class substitution {
public:
    substitution(model& state, std::optional<address> input)
        : model_(state), input_(input), original_(input ? state.workbook.get(*input) : cell()) {}
    substitution(const substitution&) = delete;
    ~substitution() { put(original_); }

    void put(cell value) {
        if (!input_ || model_.workbook.get(*input_) == value) return;
        model_.column_of(*input_).set(input_->row, value);
        model_.changes.values_changed(area::of(*input_));
        model_.graph.volatile_cells().visit_all([&](const area& cells, std::uint32_t reads_anywhere) {
            if (reads_anywhere != 0) model_.changes.make_stale(cells);
        });
    }

private:
    model& model_;
    std::optional<address> input_;
    cell original_;
};

bool are_alike(cell left, cell right, const text_pool& texts) {
    return left == right || (left.is_text() && right.is_text() && texts.view(left) == texts.view(right));
}

}  // namespace

node make_data_table(const area& cells, table_inputs inputs, const book& source) {
    auto shape = formula_shape::of(std::make_shared<const expression>(), source);
    for (const area& edge : {row_above(cells), column_to_the_left(cells)}) {
        shape->needs.precedents.push_back({{edge.sheet,
                                            edge.sheet,
                                            {edge.first_row, true},
                                            {edge.first_column, true},
                                            {edge.last_row, true},
                                            {edge.last_column, true}}});
    }
    const auto name = [](std::optional<address> input) { return input ? to_string(area::of(*input)) : ""; };
    shape->spellings.add(cells.first_row, cells.corner(),
                         fmt::format("TABLE({},{})", name(inputs.row), name(inputs.column)));
    shape->inputs = std::make_unique<const table_inputs>(inputs);
    return node::of(std::move(shape), cells, formula_kind::data_table);
}

tabulation tabulate(model& state, recalculation& passes, const node& table) {
    const area& cells = table.cells();
    const table_inputs& inputs = *table.shape->inputs;
    restriction only{upstream_of(state.graph, table)};
    for (const std::optional<address>& input : {inputs.row, inputs.column}) {
        if (input) only.pinned.push_back(*input);
    }

    // The edges may themselves depend on the inputs, so their values are taken before any is put in.
    const matrix across = grid(state.workbook, row_above(cells)).to_matrix();
    const matrix down = grid(state.workbook, column_to_the_left(cells)).to_matrix();
    const std::size_t problems = state.problems.additions();
    substitution row_input(state, inputs.row), column_input(state, inputs.column);
    matrix values(cells.rows(), cells.columns());
    const auto compute = [&](std::size_t row, std::size_t column) {
        row_input.put(across.at(0, column + 1));
        column_input.put(down.at(row, 0));
        passes.settle(only);
        const cell value = state.workbook.get({cells.sheet, cells.first_row + (inputs.column ? -1 : std::int32_t(row)),
                                               cells.first_column + (inputs.row ? -1 : std::int32_t(column))});
        values.at(row, column) = value.is_blank() ? 0 : value;
    };
    // Cells that share their inputs follow one another, so that all but the first find the model up to date.
    for (std::size_t index = 0; index < values.cells.size() && state.problems.additions() == problems; ++index) {
        inputs.column ? compute(index / values.columns, index % values.columns)
                      : compute(index % values.rows, index / values.rows);
    }
    return {&table, state.problems.additions() == problems ? std::optional(std::move(values)) : std::nullopt};
}

void store_table(model& state, const tabulation& result) {
    const area& cells = result.table->cells();
    const bool keeps = !result.values && state.may_keep(cells.corner(), error_code::name);
    state.problems.erase(cells);
    if (!result.values) state.problems.add(cells, {"a data table over cells that cannot be computed", {}, keeps});
    if (keeps) return;

    for (address at = cells.corner(); at.column <= cells.last_column; ++at.column) {
        for (at.row = cells.first_row; at.row <= cells.last_row; ++at.row) {
            const cell value = result.values
                                   ? result.values->at(at.row - cells.first_row, at.column - cells.first_column)
                                   : error_code::name;
            if (are_alike(value, state.workbook.get(at), state.workbook.texts)) continue;
            state.column_of(at).set(at.row, value);
            state.changes.values_changed(area::of(at));
        }
    }
}

}  // namespace filldown
