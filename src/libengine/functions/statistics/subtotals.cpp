// SUBTOTAL and AGGREGATE, which pass some of their cells on to another function.
#include "functions/statistics/subtotals.hpp"

#include "functions/arrays/lines.hpp"
#include "functions/host.hpp"
#include "functions/interpreter.hpp"
#include "functions/statistics/recall_pair.hpp"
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

bool holds_errors(context& here, const grid& cells) {
    struct finding {
        bool has_error = false;
        std::size_t bytes_held() const { return 0; }
    };
    const auto look = [&] {
        finding found;
        cells.scan([&](std::span<const cell> stretch, std::size_t /*first*/) {
            found.has_error = std::ranges::any_of(stretch, &cell::is_error);
            return !found.has_error;
        });
        return found;
    };
    return recall_pair<finding>(here, cells, cells, 0, look)->has_error;
}

/// The cells that count, with blanks for the rest. A range that loses nothing stays one, and so keeps its fast paths.
operand remaining(context& here, const grid& given, skipping skips) {
    const area* cells = given.cells();
    const std::vector<area> skipped = cells != nullptr ? skipped_areas(here, *cells, skips) : std::vector<area>();
    if (cells != nullptr && skipped.empty() && !(skips.errors && holds_errors(here, given))) return *cells;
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

std::optional<subtotal_kind> aggregate_numbered(std::int64_t number, std::int64_t options) {
    if (number < 1 || number > std::ssize(delegates) || options < 0 || options > 7) return std::nullopt;
    const bool skips_hidden = (options & 1) != 0;
    return subtotal_kind{number,
                         {.filtered_rows = skips_hidden,
                          .hidden_rows = skips_hidden,
                          .subtotals = options < 4,
                          .errors = (options & 2) != 0}};
}

operand aggregate(context& here, std::int64_t number, std::int64_t options, rest given) {
    const std::optional<subtotal_kind> kind = aggregate_numbered(number, options);
    if (!kind) return error_code::value;
    if (number < first_with_k) return delegate(here, number, given, kind->skips);
    return given.size() == 2 ? delegate(here, number, given.first(1), kind->skips, &given[1]) : error_code::value;
}

/// -1 unless it is a small number, and the same in every row.
std::int64_t fixed_number(run_planner& planner, const expression& argument) {
    const std::optional<operand> fixed = planner.fixed_value(argument);
    const cell* given = fixed ? fixed->as_cell() : nullptr;
    const bool is_small = given != nullptr && given->is_number() && std::abs(given->number()) <= 200;
    return is_small ? static_cast<std::int64_t>(given->number()) : -1;
}

bool may_hold_errors(run_planner& planner, const area& cells) {
    const grid used = used_part(grid(planner.here().workbook, cells));
    for (std::size_t index = 0; index < cells.columns(); ++index) {
        const std::optional<slice> column = planner.column(cells.part(0, index, used.rows(), 1));
        if (!column || std::ranges::any_of(column->cells(), &cell::is_error)) return true;
    }
    return false;
}

bool may_lose_cells(run_planner& planner, const expression& argument, skipping skips) {
    const std::optional<moving_area> range =
        argument.kind == expression_kind::reference ? planner.range_of(argument) : std::nullopt;
    if (!range) return true;
    area swept = range->first;
    if (range->bottom_moves) swept.last_row += static_cast<std::int32_t>(planner.rows()) - 1;
    return !skipped_areas(planner.here(), swept, skips).empty() || (skips.errors && may_hold_errors(planner, swept));
}

/// Where nothing is skipped, a run is one of the plain function, with its running and sliding forms.
std::optional<term> plan_plain(run_planner& planner, std::optional<subtotal_kind> kind,
                               std::span<const expression> given) {
    if (!kind || kind->number >= first_with_k) return std::nullopt;
    const function& plain = function_named(delegates[kind->number - 1]);
    const auto loses_cells = [&](const expression& each) { return may_lose_cells(planner, each, kind->skips); };
    if (plain.plan == nullptr || std::ranges::any_of(given, loses_cells)) return std::nullopt;
    return plain.plan(planner, expression::call(plain, {given.begin(), given.end()}));
}

std::optional<term> plan_subtotal(run_planner& planner, const expression& call) {
    const std::span<const expression> given = call.operands;
    return plan_plain(planner, subtotal_numbered(fixed_number(planner, given[0])), given.subspan(1));
}

std::optional<term> plan_aggregate(run_planner& planner, const expression& call) {
    const std::span<const expression> given = call.operands;
    const auto kind = aggregate_numbered(fixed_number(planner, given[0]), fixed_number(planner, given[1]));
    return plan_plain(planner, kind, given.subspan(2));
}

constexpr function rows[] = {
    host<subtotal>("SUBTOTAL", "function_num, ref1, [ref2], ...",
                   "An aggregate that skips other subtotals and filtered rows.")
        .giving(result_kind::number)
        .planned_by(plan_subtotal),
    host<aggregate>("AGGREGATE", "function_num, options, ref1, [ref2], ...",
                    "An aggregate that can skip errors and hidden rows.")
        .over_arrays()
        .planned_by(plan_aggregate),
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
