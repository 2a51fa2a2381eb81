#include "io/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "filldown/failure.hpp"
#include "io/csv/spaces.hpp"
#include "value/collation.hpp"
#include "workbook/book.hpp"
#include "workbook/range_cache.hpp"

namespace filldown {

std::vector<std::string> column_names(std::span<const std::string> header) {
    std::vector<std::string> names;
    std::unordered_map<std::string, std::size_t> uses;
    for (const std::string& typed : header) ++uses[fold_case(names.emplace_back(csv::trimmed(typed)))];
    // No column keeps a name that two have, so that a formula cannot get the wrong one in silence.
    for (std::size_t column = 0; column < names.size(); ++column) {
        std::string& name = names[column];
        if (!name.empty() && uses[fold_case(name)] == 1) continue;
        name = name.empty() ? fmt::format("Column{}", column + 1)
                            : fmt::format("{}_{}", name, column_name(static_cast<std::int32_t>(column)));
        while (!uses.emplace(fold_case(name), 1).second) name += '_';
    }
    return names;
}

std::size_t add_table(book& workbook, const std::string& name, std::span<const std::string> header) {
    if (header.size() > excel_columns) {
        throw failure(fmt::format("{} has {} columns, and a table can have {}", name, header.size(), excel_columns));
    }
    const std::int32_t sheet = workbook.add_sheet(name);
    workbook.sheets[sheet].row_limit = most_rows;
    workbook.tables.push_back({.name = name,
                               .cells = {sheet, 0, 0, most_rows - 1, static_cast<std::int32_t>(header.size()) - 1},
                               .column_names = column_names(header)});
    return workbook.tables.size() - 1;
}

void place_rows(book& workbook, std::size_t table, const table_rows& rows, std::size_t first_row) {
    table_definition& placed = workbook.tables[table];
    if (first_row + rows.count > most_rows) {
        throw failure(fmt::format("{} has more than {} rows", placed.name, most_rows));
    }
    workbook.cache().invalidate(placed.cells);
    placed.cells.last_row = static_cast<std::int32_t>(first_row + rows.count - 1);
    sheet& own = workbook.sheets[placed.cells.sheet];
    // One row to spare, so that a reference to the next row does not wrap to the header.
    own.row_limit = std::max(excel_rows, placed.cells.last_row + 2);
    own.columns.assign(placed.column_names.size(), {});
    for (std::size_t column = 0; column < own.columns.size(); ++column) {
        own.columns[column].set(0, workbook.texts.intern(placed.column_names[column]));
        if (rows.count > 0 && column < rows.columns.size() && rows.columns[column].storage) {
            own.columns[column].adopt(static_cast<std::int32_t>(first_row), rows.columns[column]);
        }
    }
}

std::size_t load_table(book& workbook, const std::string& name, table_source& source) {
    const std::size_t table = add_table(workbook, name, source.header());
    place_rows(workbook, table,
               source.read_rows({.texts = workbook.texts,
                                 .wanted = std::vector<bool>(source.header().size(), true),
                                 .dates = workbook.settings.dates}));
    return table;
}

}  // namespace filldown
