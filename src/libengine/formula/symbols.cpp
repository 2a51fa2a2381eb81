// Sheets, names and tables are found through the book's index; a table's columns are searched.
#include "formula/symbols.hpp"

#include "formula/symbol_index.hpp"
#include "support/trimmed.hpp"

namespace filldown {

std::optional<std::int32_t> find_sheet(const book& source, std::string_view name, std::uint32_t external_link) {
    return source.symbols().sheets.find(source.sheets, {fold_case(name), external_link});
}

std::optional<std::uint32_t> find_name(const book& source, std::string_view name, std::optional<std::int32_t> scope,
                                       std::uint32_t external_link) {
    return source.symbols().names.find(source.names, {fold_case(name), external_link, scope});
}

const table_definition* find_table(const book& source, std::string_view name) {
    const std::optional<std::uint32_t> position = source.symbols().tables.find(source.tables, {fold_case(name)});
    return position ? &source.tables[*position] : nullptr;
}

std::optional<std::int32_t> find_table_column(const table_definition& table, std::string_view name) {
    const auto& names = table.column_names;
    auto found = std::find(names.begin(), names.end(), name);
    if (found == names.end()) {
        found = std::find_if(names.begin(), names.end(), [&](const std::string& column) {
            return equal_ignoring_case(trimmed(column), trimmed(name));
        });
    }
    return found != names.end() ? std::optional(static_cast<std::int32_t>(found - names.begin())) : std::nullopt;
}

}  // namespace filldown
