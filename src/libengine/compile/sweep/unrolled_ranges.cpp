// Order statistics and conditional aggregates of cells that vary, with steps for each cell.
#include "compile/sweep/scenario_axis.hpp"
#include "compile/unrolled_calls.hpp"
#include "compile/unrolled_order.hpp"
#include "functions/criteria.hpp"
#include "store/book.hpp"

namespace filldown {
namespace {

/// Beyond these, a call on the host is faster than its steps.
constexpr std::size_t most_cells_sorted = 1 << 11, most_cells_tested = 1 << 16;

/// A criterion: a constant, or a relation to a number that varies.
struct term_criterion {
    std::optional<cell> given;
    relation kind = relation::equal;
    term bound;
};

}  // namespace

class range_unroller {
public:
    explicit range_unroller(scenario_axis& along) : axis_(along), terms_(along.terms_), lowering_(along.lowering_) {}

    std::optional<term> order_statistic_of(const function& callee, std::span<const lowered> arguments) {
        const auto call = unrolled_order::of(lowering_, axis_, callee, arguments, most_cells_sorted);
        if (!call) return std::nullopt;
        const auto [sorted, is_new] = axis_.whole_.sorted_lists.try_emplace(call->values);
        if (is_new) sorted->second = sort_terms(terms_, call->values);
        // With a constant count, a median or a percentile needs only the steps that lead to its own places.
        const term count = call->count();
        const bool is_steady = axis_.whole_.examples.is_steady(count);
        return call->result(sorted->second, is_steady ? terms_.constant(axis_.paths_.assume(count)) : count);
    }

    std::optional<term> conditional_aggregate(const conditional_form& form, std::span<const lowered> arguments) {
        const std::size_t end = form.end_of_pairs(arguments.size());
        const bool has_last = end < arguments.size() && !arguments[end].is_omitted();
        const moving_area* folded = arguments[has_last ? end : 0].as<moving_area>();
        if ((end - form.first_pair()) % 2 != 0 || folded == nullptr ||
            axis_.here_.workbook.settings.tells_long_integers_apart)
            return std::nullopt;
        const area values = folded->first;
        std::vector<std::tuple<area, relation, std::uint32_t>> criteria;
        std::vector<std::pair<area, term_criterion>> tests;
        for (std::size_t index = form.first_pair(); index < end; index += 2) {
            const moving_area* range = arguments[index].as<moving_area>();
            const std::optional<single> given = lowering_.one_value(arguments[index + 1]);
            if (range == nullptr || !given || range->first.rows() != values.rows() ||
                range->first.columns() != values.columns())
                return std::nullopt;
            const term_criterion& test = tests.emplace_back(range->first, criterion_of(given->value)).second;
            criteria.emplace_back(range->first, test.kind,
                                  (test.given ? terms_.constant(*test.given) : test.bound).index);
        }
        // A column of such formulas asks the same few questions again and again.
        conditional_question question{&form, values, std::move(criteria)};
        known_answers* const known = axis_.cells_.answers();
        if (known != nullptr && known->conditionals.contains(question)) return known->conditionals.at(question);
        const std::optional<term> answer = fold_matching(form, values, tests, arguments[0].source);
        if (known != nullptr && answer) known->conditionals.emplace(std::move(question), *answer);
        return answer;
    }

private:
    std::optional<term> fold_matching(const conditional_form& form, const area& values,
                                      std::span<const std::pair<area, term_criterion>> tests,
                                      const expression* source) {
        std::vector<condition> constants;
        std::vector<std::pair<area, term_criterion>> varying;
        std::size_t used_rows = axis_.used_part(values).rows();
        for (const auto& [range, test] : tests) {
            used_rows = std::max(used_rows, axis_.used_part(range).rows());
            if (test.given && axis_.cells_.constant_view().is_ready(range)) {
                constants.push_back({{axis_.here_.workbook, range}, {axis_.here_.workbook, *test.given}});
            } else {
                varying.emplace_back(range, test);
            }
        }

        // The first blank row stands for all that are left.
        const area scanned = values.part(0, 0, std::min(used_rows + 1, values.rows()), values.columns());
        std::vector<area> places;
        if (!constants.empty()) {
            for (condition& each : constants) {
                if (!each.test.matches({})) continue;
                for (condition& cut : constants) cut.cells = cut.cells.part(0, 0, scanned.rows(), scanned.columns());
            }
            const grid searched(axis_.here_.workbook, values.part(0, 0, constants[0].cells.rows(), values.columns()));
            places = parts_matching(axis_.present_, searched, constants);
        }
        const std::size_t size = constants.empty() ? scanned.size() : places.size();
        if (size > most_cells_tested || (!places.empty() && !places[0].is_single())) return std::nullopt;
        for (std::size_t index = places.size(); index < size; ++index) places.push_back(area::of(scanned[index]));

        term_array matching{1, 1, {terms_.constant({})}, values.corner()};
        for (const area& place : places) {
            const auto row = static_cast<std::size_t>(place.first_row - values.first_row);
            term is_met = terms_.constant(true);
            for (const auto& [range, test] : varying) {
                const std::optional<term> meets = meets_criterion(
                    axis_.cells_.at(range.part(row, place.first_column - values.first_column, 1, 1).corner()), test);
                if (!meets) return std::nullopt;
                is_met = terms_.constant_value(is_met) == cell(true) ? *meets : terms_.call(ops::both, is_met, *meets);
            }
            if (terms_.constant_value(is_met) == cell(false)) continue;
            const term value = form.kind.fold ? axis_.cells_.at(place.corner())
                                              : terms_.constant(row < used_rows ? 1 : values.rows() - row);
            matching.cells.push_back(terms_.call(ops::if_else, is_met, value, cell()));
            axis_.credit(places.size() > 32 ? std::optional(place.corner()) : std::nullopt);
        }
        matching.rows = matching.cells.size();
        const lowered list{source, std::move(matching)};
        return unroll_aggregate(lowering_, axis_, form.kind.fold ? form.kind : aggregates::sum, {&list, 1});
    }

    /// In ">"&A1, the number is written with 15 digits and read again.
    term_criterion criterion_of(term given) {
        const host_call* made = axis_.whole_.built.host_call_of(given);
        const operand* prefix = made != nullptr && made->callee->is(ops::join) && made->arguments.size() == 2
                                    ? std::get_if<operand>(&made->arguments[0])
                                    : nullptr;
        const term* number = prefix != nullptr ? std::get_if<term>(&made->arguments[1]) : nullptr;
        if (number != nullptr && prefix->as_cell() != nullptr && prefix->as_cell()->is_text()) {
            std::string_view text = axis_.here_.text(*prefix->as_cell());
            const std::optional<relation> kind = take_relation(text);
            if (kind && text.empty() && !axis_.paths_.assume_unless_number(*number)) {
                const term shown = terms_.call(ops::to_15_digits, *number);
                return {{},
                        *kind,
                        is_ordering(*kind) ? terms_.call(ops::last_shown_as, shown, side_of_bound(*kind)) : shown};
            }
        }
        return {axis_.paths_.assume_unless_number(given), relation::equal, given};
    }

    term number_meets(term value, relation kind, term bound) {
        const bool is_below = kind == relation::less || kind == relation::at_least;
        const term holds = is_ordering(kind)
                               ? terms_.call(ops::precedes, is_below ? value : bound, is_below ? bound : value)
                               : terms_.call(ops::same, value, bound);
        const bool is_negated = kind == relation::unequal || kind == relation::at_most || kind == relation::at_least;
        return is_negated ? terms_.call(ops::negation, holds) : holds;
    }

    std::optional<term> meets_criterion(term value, const term_criterion& test) {
        const term is_number = terms_.call(ops::is_number, value);
        if (!test.given) {
            if (test.kind == relation::equal && terms_.types(value).has(value_type::text))
                value = terms_.call(ops::if_else, terms_.call(ops::is_text, value),
                                    terms_.coerced(value, parameter::number), value);
            const term holds = number_meets(value, test.kind, test.bound);
            return is_ordering(test.kind) ? terms_.call(ops::if_else, is_number, holds, false) : holds;
        }
        const criterion fixed(axis_.here_.workbook, *test.given);
        if (const std::optional<cell> known = terms_.constant_value(value))
            return terms_.constant(fixed.matches(*known));
        const term of_number = fixed.operand().is_number()
                                   ? number_meets(value, fixed.kind(), terms_.constant(fixed.operand()))
                                   : terms_.constant(fixed.matches(0));
        std::optional<term> of_other = terms_.constant(fixed.matches(error_code::na));
        const bool is_numeric = fixed.operand().is_number() && fixed.kind() != relation::equal;
        if (!is_numeric && (fixed.operand().is_error() || !terms_.types(value).within(number_or_error))) {
            const term other = terms_.add_call(ops::if_else, {is_number, terms_.constant({}), value},
                                               terms_.types(value).without(value_type::number) | value_type::blank);
            const traced arguments[] = {other, operand(*test.given)};
            of_other = axis_.whole_.tables.tabulate(axis_.here_, ops::meets_criterion, arguments);
        }
        return of_other ? std::optional(terms_.call(ops::if_else, is_number, of_number, *of_other)) : std::nullopt;
    }

    scenario_axis& axis_;
    term_graph& terms_;
    lowering& lowering_;
};

std::optional<term> unroll_ranges(scenario_axis& along, const function& callee, std::span<const lowered> arguments) {
    if (callee.plan == algorithm::order) return range_unroller(along).order_statistic_of(callee, arguments);
    if (callee.plan != algorithm::conditional) return std::nullopt;
    return range_unroller(along).conditional_aggregate(form_of(callee), arguments);
}

}  // namespace filldown
