#include "cli/formula_columns.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "filldown/failure.hpp"
#include "formula/spelling.hpp"
#include "io/csv/spaces.hpp"
#include "value/collation.hpp"
#include "workbook/graph/precedents.hpp"

namespace filldown::cli {
namespace {

/// Whether what stands before the first "=" is the start of a formula, as in IF(A2=1,...).
bool is_part_of_formula(std::string_view name) {
    return name.find("[@") != name.npos || std::ranges::count(name, '(') != std::ranges::count(name, ')');
}

}  // namespace

std::vector<formula_column> read_formula_columns(std::span<const std::string> typed) {
    if (typed.empty()) throw usage_failure("eval needs at least one -f 'NAME=FORMULA'");
    std::vector<formula_column> columns;
    for (const std::string_view each : typed) {
        const std::size_t equals = each.find('=');
        const std::string_view name = csv::trimmed(each.substr(0, equals));
        if (equals == each.npos || name.empty() || is_part_of_formula(name)) {
            throw usage_failure(fmt::format("-f takes NAME=FORMULA, and '{}' has no name for its column", each));
        }
        columns.push_back({std::string(name), std::string(csv::trimmed(each.substr(equals + 1)))});
    }
    return columns;
}

formula_columns::formula_columns(book& workbook, std::size_t table, std::vector<formula_column> columns,
                                 dispatcher& engines)
    : graph(workbook, engines), workbook_(workbook), table_(table), columns_(std::move(columns)) {
    table_definition& own = workbook.tables[table];
    for (const formula_column& added : columns_) {
        const auto is_same = [&](const std::string& name) { return equal_ignoring_case(name, added.name); };
        if (const auto taken = std::ranges::find_if(own.column_names, is_same); taken != own.column_names.end()) {
            throw usage_failure(
                fmt::format("the table already has a column '{}'; give the new one another name", *taken));
        }
        if (++own.cells.last_column == excel_columns) {
            throw failure(fmt::format("a table can have {} columns, and '{}' is one more", excel_columns, added.name));
        }
        own.column_names.push_back(added.name);
    }
    for (std::size_t index = 0; index < columns_.size(); ++index) {
        const run parsed = parse(index);
        const dependencies needs = find_dependencies(*parsed.formula, workbook);
        for (const precedent& read : needs.precedents)
            reads_.push_back(workbook.resolve(read.target, parsed.cells.corner()));
        reads_anywhere_ = reads_anywhere_ || needs.reads_anywhere;
        can_stream_ = can_stream_ && reads_only_own_row(workbook, parsed);
    }
}

area formula_columns::cells_of(std::size_t index, std::size_t first_row, std::size_t rows) const {
    const area& whole = workbook_.tables[table_].cells;
    return whole.part(first_row, whole.columns() - columns_.size() + index, rows, 1);
}

run formula_columns::parse(std::size_t index) const {
    const area first = cells_of(index, 1, 1);
    try {
        const std::string& text = columns_[index].formula;
        return {std::make_shared<expression>(parse_formula(text, workbook_, first.corner(), unknown_names::refuse)),
                first};
    } catch (const formula_failure& wrong) {
        throw usage_failure(fmt::format("in the formula for '{}': {}", columns_[index].name, wrong.what()));
    }
}

std::vector<bool> formula_columns::columns_read(std::size_t table) const {
    const area& whole = workbook_.tables[table].cells;
    std::vector<bool> read(whole.columns() - (table == table_ ? columns_.size() : 0), reads_anywhere_);
    for (const area& cells : reads_) {
        if (cells.sheet != whole.sheet) continue;
        const std::size_t end = std::min<std::size_t>(cells.last_column + 1, read.size());
        for (std::size_t column = cells.first_column; column < end; ++column) read[column] = true;
    }
    return read;
}

void formula_columns::compute(table_rows& rows, std::size_t first_row) {
    place_rows(workbook_, table_, rows, first_row);
    for (std::size_t index = 0; index < columns_.size(); ++index) {
        // Only now is it known where [price] ends.
        run filled = parse(index);
        filled.cells = cells_of(index, first_row, rows.count);
        const std::int32_t row_limit = workbook_.sheets[filled.cells.sheet].row_limit;
        graph.add_run(filled, shift_formula(columns_[index].formula, filled.cells.first_row - 1, 0, row_limit));
    }
    graph.recalculate();
    for (std::size_t index = 0; index < columns_.size(); ++index) {
        rows.columns.push_back(workbook_.view(cells_of(index, first_row, rows.count)));
    }
}

void formula_columns::release_rows() {
    graph.clear();
    workbook_.sheets[workbook_.tables[table_].cells.sheet].columns.clear();
    graph.compact_texts();
}

std::string formula_columns::describe(const area& cells) const {
    const area first = cells_of(0, 1, 1);
    const auto index = static_cast<std::size_t>(cells.first_column - first.first_column);
    if (cells.sheet != first.sheet || index >= columns_.size()) return {};
    return fmt::format("{} = {}", columns_[index].name, columns_[index].formula);
}

}  // namespace filldown::cli
