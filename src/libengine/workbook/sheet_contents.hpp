// What a sheet_feed has gathered, and how several of them become a sheet's values and runs.
#pragma once

#include <memory_resource>
#include <unordered_map>

#include "formula/formula_key.hpp"
#include "workbook/graph/model.hpp"
#include "workbook/sheet_feed.hpp"

namespace filldown {

/// A formula that has not been parsed. Its views are into the memory of a feed.
struct written_formula {
    std::string_view text, shape;
    std::span<const double> numbers;
    address origin;

    bool has_key(std::string_view other_shape, std::span<const double> other_numbers) const {
        return shape == other_shape && std::ranges::equal(numbers, other_numbers);
    }
};

/// Rows of one column that have the same formula.
struct formula_stretch {
    std::int32_t first_row, last_row;
    formula_kind kind;
    std::uint32_t group;             ///< Of a shared formula.
    const written_formula* formula;  ///< Null if it is known only by its group.
};

struct fixed_block {
    area cells;
    std::string_view text;  ///< Of an array formula.
    table_inputs inputs;    ///< Of a data table.
};

struct sheet_feed::contents {
    const book& target;
    std::int32_t sheet;
    std::vector<column_store> values;
    std::vector<std::vector<formula_stretch>> formulas;  ///< By column.
    std::unordered_map<std::uint32_t, const written_formula*> groups;
    std::vector<fixed_block> blocks;
    std::vector<area> spills;

    std::pmr::monotonic_buffer_resource memory;
    formula_key key;
};

/// The pieces are of one sheet, in order of rows.
void load_sheet(model& state, std::span<sheet_feed::contents* const> pieces);

}  // namespace filldown
