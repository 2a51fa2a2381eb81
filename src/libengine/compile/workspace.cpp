#include "compile/workspace.hpp"

#include "compile/host_column.hpp"
#include "store/book.hpp"
#include "support/parallel.hpp"
#include "value/collation.hpp"
#include "value/shared_texts.hpp"

namespace filldown {
namespace {

/// About how many different text ids a column has.
std::size_t estimate_ids(const slice& column) {
    const std::span<const cell> cells = own_cells(column).first.cells();
    return estimate_distinct(cells.size(), [&](std::size_t row) {
        return std::string_view(reinterpret_cast<const char*>(&cells[row]), cells[row].is_text() ? sizeof(cell) : 0);
    });
}

/// A term's value in each row, without a column for a constant.
class row_cells {
public:
    row_cells(workspace& work, term value)
        : fixed_(work.constant_value(value)),
          column_(fixed_ ? slice() : work.materialize({&value, 1}, element_type::cell, buffer::residence::host)[0]),
          cells_(fixed_ ? nullptr : column_.cells().data()) {}

    cell operator[](std::size_t row) const { return fixed_ ? *fixed_ : cells_[row]; }

private:
    std::optional<cell> fixed_;
    slice column_;
    const cell* cells_;
};

}  // namespace

engine_choice workspace::compute(std::span<const term_output> outputs) {
    // A driver can take minutes over more, and cannot be interrupted.
    constexpr std::size_t most_steps_on_device = 4096;
    const lane_program program = extract(outputs);
    const bool is_too_long = program.steps.size() > most_steps_on_device;
    if (is_too_long) execute_on_cpu(program, rows_, engines_);
    engine_choice used = is_too_long ? engines_.cpu() : execute(program, rows_, engines_);
    for (const auto& [value, target] : outputs) {
        if (target.storage->type() == element_type::cell) remember(value, target);
    }
    return used;
}

std::vector<slice> workspace::materialize(std::span<const term> values, element_type type, buffer::residence where) {
    std::vector<slice> columns;
    std::vector<term_output> outputs;
    for (const term value : values) {
        if (here_.blocked || depends_on_carried(value)) throw not_available();
        const std::optional<slice> known = stored(value, type);
        columns.push_back(known ? *known : slice::allocate(type, rows_, where));
        if (!known) outputs.push_back({value, columns.back()});
    }
    if (!outputs.empty()) compute(outputs);
    return columns;
}

// A recurrence sees one row at a time, and collates for itself.
std::optional<term> workspace::collated(term left, term right) {
    if (depends_on_carried(left) || depends_on_carried(right)) return std::nullopt;
    const auto column = [&](term value) -> column_argument {
        if (const std::optional<cell> known = constant_value(value)) return operand(*known);
        return materialize({&value, 1}, element_type::cell, buffer::residence::host)[0];
    };
    return load(
        *call_down_column(here_, rows_, range_mode::array, ops::collated, std::array{column(left), column(right)}));
}

// Keys pay only where texts recur: making one takes ten times as long as a comparison.
std::optional<term> workspace::matched_on_host(term left, term right) {
    constexpr std::size_t rows_per_piece = 1 << 13, rows_to_a_key = 12;
    const text_pool& pool = here_.workbook.texts;
    if (rows_ < rows_per_piece || pool.size() * rows_to_a_key < rows_ || depends_on_carried(left) ||
        depends_on_carried(right))
        return std::nullopt;
    const std::vector<slice> sources = text_sources({left.index, right.index}).value_or(std::vector<slice>());
    const auto is_on_device = [](const slice& column) { return column.storage->is_resident(); };
    const auto has_many = [&](const slice& column) { return estimate_ids(column) * rows_to_a_key >= rows_; };
    if (std::ranges::any_of(sources, is_on_device) || std::ranges::none_of(sources, has_many)) return std::nullopt;

    const row_cells lefts(*this, left), rights(*this, right);
    const slice matched = slice::allocate(element_type::cell, rows_, buffer::residence::host);
    matched.storage->add_types(types(left));
    parallel_for(rows_, rows_per_piece, [&, out = matched.edit().data()](std::size_t row, std::size_t last) {
        for (; row < last; ++row) {
            const cell one = lefts[row], other = rights[row];
            const bool are_equal =
                one.is_text() && other.is_text() && equal_ignoring_case(pool.view(one), pool.view(other));
            out[row] = are_equal ? other : one;
        }
    });
    return load(matched);
}

}  // namespace filldown
