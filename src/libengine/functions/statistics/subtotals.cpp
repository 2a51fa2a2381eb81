// SUBTOTAL and AGGREGATE, which pass some of their cells on to another function.
#include "functions/arrays/lines.hpp"
#include "functions/host.hpp"
#include "functions/interpreter.hpp"
#include "workbook/book.hpp"

namespace filldown {
namespace {

/// By their numbers, from 1.
constexpr std::string_view delegates[] = {"AVERAGE",        "COUNT",        "COUNTA",         "MAX",         "MIN",
                                          "PRODUCT",        "STDEV.S",      "STDEV.P",        "SUM",         "VAR.S",
                                          "VAR.P",          "MEDIAN",       "MODE.SNGL",      "LARGE",       "SMALL",
                                          "PERCENTILE.INC", "QUARTILE.INC", "PERCENTILE.EXC", "QUARTILE.EXC"};
constexpr std::int64_t last_of_subtotal = 11, first_with_k = 14;

struct skipping {
    bool filtered_rows, hidden_rows, subtotals, errors;
};

/// The parts of a range that are passed over.
std::vector<area> skipped_areas(const context& here, const area& cells, skipping skips) {
    std::vector<area> skipped;
    if (skips.subtotals && here.calculation != nullptr) skipped = here.calculation->subtotals_in(cells);
    const auto skip_rows = [&](const std::vector<std::int32_t>& rows) {
        for (auto row = std::ranges::lower_bound(rows, cells.first_row); row != rows.end() && *row <= cells.last_row;
             ++row)
            skipped.push_back(cells.part(*row - cells.first_row, 0, 1, cells.columns()));
    };
    const sheet& owner = here.workbook.sheets[cells.sheet];
    if (skips.filtered_rows) skip_rows(owner.filtered_rows);
    if (skips.hidden_rows) skip_rows(owner.hidden_rows);
    return skipped;
}

/// The cells that count, with blanks for the rest. A range that loses nothing stays one, and so keeps its fast paths.
operand remaining(const context& here, const grid& given, skipping skips) {
    const area* cells = given.cells();
    const std::vector<area> skipped = cells != nullptr ? skipped_areas(here, *cells, skips) : std::vector<area>();
    if (cells != nullptr && skipped.empty() && !skips.errors) return *cells;
    const grid used = used_part(given);
    if (!fits_array(used)) return error_code::num;
    matrix kept = used.to_matrix();
    for (const area& each : skipped) {
        if (!each.intersects(*used.cells())) continue;
        const area part = each.intersection(*used.cells());
        for (std::int32_t row = part.first_row; row <= part.last_row; ++row)
            std::fill_n(&kept.at(row - cells->first_row, part.first_column - cells->first_column), part.columns(),
                        cell());
    }
    if (skips.errors) std::ranges::replace_if(kept.cells, &cell::is_error, cell());
    return kept;
}

operand delegate(context& here, std::int64_t number, rest sources, skipping skips, const operand* k = nullptr) {
    std::vector<operand> arguments;
    for (const operand& given : sources) {
        if (k == nullptr && !given.is_reference()) return error_in(given);
        here.read_each(given, [&](const grid& cells) {
            arguments.push_back(remaining(here, cells, skips));
            return true;
        });
    }
    if (k != nullptr) {
        if (arguments.size() > 1) return error_code::value;
        arguments.push_back(*k);
    }
    return apply(here, function_named(delegates[number - 1]), arguments);
}

cell subtotal(context& here, std::int64_t number, rest references) {
    const bool skips_hidden = number > 100;
    if (skips_hidden) number -= 100;
    if (number < 1 || number > last_of_subtotal) return error_code::value;
    return here.read_single(
        delegate(here, number, references,
                 {.filtered_rows = true, .hidden_rows = skips_hidden, .subtotals = true, .errors = false}));
}

operand aggregate(context& here, std::int64_t number, std::int64_t options, rest given) {
    if (number < 1 || number > std::ssize(delegates) || options < 0 || options > 7) return error_code::value;
    const bool skips_hidden = (options & 1) != 0;
    const skipping skips{.filtered_rows = skips_hidden,
                         .hidden_rows = skips_hidden,
                         .subtotals = options < 4,
                         .errors = (options & 2) != 0};
    if (number < first_with_k) return delegate(here, number, given, skips);
    return given.size() == 2 ? delegate(here, number, given.first(1), skips, &given[1]) : error_code::value;
}

constexpr function rows[] = {
    host<subtotal>("SUBTOTAL", "function_num, ref1, [ref2], ...",
                   "An aggregate that skips other subtotals and filtered rows.")
        .giving(result_kind::number),
    host<aggregate>("AGGREGATE", "function_num, options, ref1, [ref2], ...",
                    "An aggregate that can skip errors and hidden rows.")
        .over_arrays(),
};
const function_family family("Math and trigonometry", rows);

}  // namespace
}  // namespace filldown
