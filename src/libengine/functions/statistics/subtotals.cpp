// SUBTOTAL and AGGREGATE, which pass some of their cells on to another function.
#include "functions/statistics/subtotals.hpp"

#include "functions/arrays/lines.hpp"
#include "functions/host.hpp"
#include "functions/interpreter.hpp"
#include "plan/run_planner.hpp"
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

struct subtotal_kind {
    std::int64_t number;
    skipping skips;
};

std::optional<subtotal_kind> subtotal_numbered(std::int64_t number) {
    const bool skips_hidden = number > 100;
    if (skips_hidden) number -= 100;
    if (number < 1 || number > last_of_subtotal) return std::nullopt;
    return subtotal_kind{number,
                         {.filtered_rows = true, .hidden_rows = skips_hidden, .subtotals = true, .errors = false}};
}

cell subtotal(context& here, std::int64_t number, rest references) {
    const std::optional<subtotal_kind> kind = subtotal_numbered(number);
    return kind ? here.read_single(delegate(here, kind->number, references, kind->skips)) : error_code::value;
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

/// Where nothing is skipped, a run of SUBTOTAL is a run of the plain aggregate, with its running and sliding forms.
std::optional<term> plan_subtotal(run_planner& planner, const expression& call) {
    const std::optional<operand> number = planner.fixed_value(call.operands[0]);
    std::vector<area> ranges;
    const std::span<const expression> references = std::span(call.operands).subspan(1);
    for (const expression& each : references) {
        const std::optional<moving_area> range =
            each.kind == expression_kind::reference ? planner.range_of(each) : std::nullopt;
        if (!range) return std::nullopt;
        area swept = range->first;
        if (range->bottom_moves) swept.last_row += static_cast<std::int32_t>(planner.rows()) - 1;
        ranges.push_back(swept);
    }
    const function* plain = number ? plain_subtotal(planner.here(), *number, ranges) : nullptr;
    return plain != nullptr ? plain->plan(planner, expression::call(*plain, {references.begin(), references.end()}))
                            : std::nullopt;
}

constexpr function rows[] = {
    host<subtotal>("SUBTOTAL", "function_num, ref1, [ref2], ...",
                   "An aggregate that skips other subtotals and filtered rows.")
        .giving(result_kind::number)
        .planned_by(plan_subtotal),
    host<aggregate>("AGGREGATE", "function_num, options, ref1, [ref2], ...",
                    "An aggregate that can skip errors and hidden rows.")
        .over_arrays(),
};
const function_family family("Math and trigonometry", rows);

}  // namespace

const function* plain_subtotal(const context& here, const operand& number, std::span<const area> ranges) {
    const cell* given = number.as_cell();
    if (given == nullptr || !given->is_number() || std::abs(given->number()) > 200) return nullptr;
    const std::optional<subtotal_kind> kind = subtotal_numbered(static_cast<std::int64_t>(given->number()));
    const auto skips_cells = [&](const area& cells) { return !skipped_areas(here, cells, kind->skips).empty(); };
    return kind && std::ranges::none_of(ranges, skips_cells) ? &function_named(delegates[kind->number - 1]) : nullptr;
}

}  // namespace filldown
