// Loads, edits and recalculates a command's workbook.
#include "cli/open_workbook.hpp"

#include <fmt/core.h>

#include "formula/place.hpp"
#include "formula/spelling.hpp"
#include "functions/operand.hpp"
#include "value/conversion.hpp"
#include "value/date_spelling.hpp"
#include "value/unicode.hpp"

namespace filldown::cli {
namespace {

/// The first "=" outside a sheet's quotes and a column's brackets.
std::size_t end_of_place(std::string_view assignment) {
    bool in_quotes = false;
    int brackets = 0;
    for (std::size_t index = 0; index < assignment.size(); ++index) {
        const char letter = assignment[index];
        if (letter == '\'' && brackets == 0 && assignment.starts_with('\'')) in_quotes = !in_quotes;
        if (!in_quotes) brackets += int{letter == '['} - int{letter == ']'};
        if (letter == '=' && !in_quotes && brackets == 0) return index;
    }
    return std::string_view::npos;
}

std::optional<cell> constant_in(std::string_view typed, date_system dates) {
    if (typed.empty()) return cell();
    if (const auto number = text_to_number(typed, dates)) return *number;
    if (const auto boolean = text_to_boolean(typed)) return *boolean;
    return error_named(typed);
}

/// Excel takes "+A1" and "-A1" for formulas too.
bool is_formula(std::string_view typed, const book& cells, address at) {
    if (!typed.starts_with('+') && !typed.starts_with('-')) return typed.size() > 1 && typed[0] == '=';
    try {
        parse_formula(typed, cells, at, unknown_names::refuse);
        return true;
    } catch (const formula_failure&) {
        return false;
    }
}

double clock_option(const std::string& typed) {
    const auto moment = read_date_and_time(typed, {.allows_iso_separator = true});
    if (!moment || !moment->has_date || moment->is_partial || moment->uses_order)
        throw usage_failure(
            fmt::format("--now takes a date such as 2030-01-31 or '2030-01-31 09:30', not '{}'", typed));
    return moment->serial();
}

}  // namespace

option_group workbook_options() {
    return {"Before calculating",
            {{"set", "CELL=VALUE", "enter a value or a formula, as if typed into Excel", true},
             {"scenario", "N", "draw the random numbers that the Nth row of a sweep draws"},
             {"now", "DATE", "the date and time for NOW and TODAY, instead of the clock's"}}};
}

bool note_problems(const book& cells, const calculation& formulas) {
    const std::vector<calculation_problem> problems = formulas.problems();
    for (const calculation_problem& problem : problems) {
        std::string places;
        for (const area& some : problem.cells) places += (places.empty() ? "" : ", ") + cells.describe(some);
        note(fmt::format("cannot compute {}: {}; {}", places, problem.cause,
                         problem.kept_stored_values ? "the stored value is kept" : "the result is an error value"));
    }
    return !problems.empty();
}

open_workbook::open_workbook(invocation& call, progress_bar& progress)
    : formulas(cells, call.engine().engines()), call_(call), progress_(progress) {
    call.prepare(cells.settings);
    if (const auto now = call.given.value("now")) cells.settings.now = clock_option(*now);
    cells.settings.scenario = call.given.number("scenario", 1, most_rows).value_or(1) - 1;
    progress.show("reading");
    call.timed(phase::read, [&] { file = xlsx_file(call.given.operands().front(), cells, formulas); });
    for (const std::string& assignment : call.given.values("set")) set(assignment);
}

void open_workbook::set(std::string_view assignment) {
    const std::size_t equals = end_of_place(assignment);
    if (equals == std::string_view::npos)
        throw usage_failure(fmt::format("--set takes CELL=VALUE, not '{}'", assignment));
    const area target = find_cells("--set", assignment.substr(0, equals));
    try {
        enter(target, assignment.substr(equals + 1));
    } catch (const usage_failure& fault) {
        throw usage_failure(fmt::format("--set {}: {}", cells.describe(target), fault.what()));
    }
}

void open_workbook::enter(const area& target, std::string_view typed) {
    if (!matrix::fits(target.rows(), target.columns()))
        throw usage_failure(fmt::format("that is more than {} cells", largest_array));
    if (cells.sheets[target.sheet].external_link != 0) throw usage_failure("that is in another workbook");
    if (utf16_length(typed) > longest_text)
        throw usage_failure(fmt::format("a cell holds at most {} characters", longest_text));
    const auto constant = constant_in(typed, cells.settings.dates);
    if (!constant && is_formula(typed, cells, target.corner()))
        return formulas.set_formula(target, typed.substr(typed[0] == '=' ? 1 : 0));
    formulas.set_value(target, constant ? *constant : cells.texts.intern(typed.substr(typed[0] == '\'' ? 1 : 0)));
}

exit_status open_workbook::recalculate() {
    progress_.show("computing");
    formulas.settings.accounts = call_.accounts();
    formulas.settings.progress = [this](std::uint64_t done, std::uint64_t total) {
        progress_.show("computing", done > 0 ? static_cast<double>(done) / static_cast<double>(total) : -1);
        return true;
    };
    call_.timed(phase::compute, [&] { formulas.recalculate(); });
    call_.explain(cells, [&](const run_account& account) { return formula_in(account.cells.corner()); });
    return note_problems(cells, formulas) ? exit_status::look_at_it : exit_status::done;
}

area open_workbook::find_cells(std::string_view option, std::string_view place) const {
    const bool wants_spill = place.ends_with('#');
    try {
        const area named = find_area(place.substr(0, place.size() - (wants_spill ? 1 : 0)), cells);
        const auto anchor = wants_spill ? formulas.formula_at(named.corner()) : std::nullopt;
        if (wants_spill && !anchor)
            throw usage_failure(fmt::format("{} has no formula that spills", cells.describe(named)));
        return anchor ? anchor->cells : named;
    } catch (const usage_failure& fault) {
        throw usage_failure(fmt::format("{} {}", option, fault.what()));
    }
}

std::string open_workbook::formula_in(address at) const {
    const auto found = formulas.formula_at(at);
    return found && !found->text.empty() ? '=' + displayed_formula(found->text) : "";
}

}  // namespace filldown::cli
