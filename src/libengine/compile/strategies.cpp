#include "compile/strategies.hpp"

#include <set>

#include "compile/arrays/unnesting.hpp"
#include "compile/host_column.hpp"
#include "compile/joined_column.hpp"
#include "compile/ranges/plans.hpp"
#include "compile/traced_rows.hpp"
#include "functions/aggregate.hpp"
#include "functions/interpreter.hpp"
#include "functions/ranges/finding.hpp"
#include "functions/ranges/order_statistics.hpp"
#include "functions/statistics/subtotals.hpp"

namespace filldown {
namespace {

enum class movement : std::uint8_t { fixed, expanding, shrinking, sliding };

/// An argument that is written as a number or a logical, or `otherwise`.
double literal_or(std::span<const argument> given, std::size_t index, double otherwise) {
    const cell value = index < given.size() ? given[index].literal() : cell();
    return value.is_number() ? value.number() : value.is_boolean() ? (value.boolean() ? 1 : 0) : otherwise;
}

bool reads_a_range(const expression& part) {
    if (part.kind == expression_kind::shared) return may_be_many(part);
    return (part.kind != expression_kind::call && may_be_many(part)) ||
           std::ranges::any_of(part.operands, reads_a_range);
}

class chooser {
public:
    chooser(const plan& planned, const operation& call, std::size_t rows, const text_pool& texts)
        : plan_(planned), call_(call), given_(call.arguments), rows_(rows), texts_(texts) {}

    strategy choose() const {
        const expression& source = *call_.source;
        if (!source.facts.varies_by_row) return {"computed once", false, compute_once};
        if (!call_.sites.empty()) return for_sites();
        if (const std::optional<strategy> chosen = has_single_values() ? by_algorithm() : std::nullopt) return *chosen;
        if (has_single_values() && source.callee->columnwise != nullptr)
            return {"one call for the whole column", false, call_columnwise};
        if (has_single_values() && is_worth_tracing())
            return {"its common cases traced into a fused pass, and the other rows on the CPU", false, trace_rows,
                    true};
        if (has_single_values() && goes_on_from_earlier_rows())
            return {"each row goes on from the rows before it, on the CPU"};
        const bool scans = reads_a_range(source);
        if (can_call_on_host())
            return {scans ? "may scan its range for every row" : "a column at a time, on the CPU", scans, call_on_host,
                    true};
        return {scans ? "scans its range for every row" : "row by row, on the CPU", scans};
    }

private:
    /// An array that is computed from moving ranges alone moves as they do.
    const argument& shape_of(const argument& given) const {
        const bool is_computed = given.element && !given.range && !given.is_fixed() && !plan_[*given.element].by_row;
        return is_computed ? *plans::arrays_in(plan_, *given.element)[0] : given;
    }

    /// Nothing unless the argument is a range or such an array, or is fixed.
    std::optional<movement> movement_of(const argument& array) const {
        const argument& given = shape_of(array);
        if (!given.range) return given.is_fixed() ? std::optional(movement::fixed) : std::nullopt;
        return static_cast<movement>((given.range->top_moves ? 2 : 0) + (given.range->bottom_moves ? 1 : 0));
    }

    /// The same for the strategies that can also take a short array which each row computes.
    std::optional<movement> movement_of_list(const argument& array) const {
        return array.cells && !call_.reads_scanned_cells ? movement::sliding : movement_of(array);
    }

    /// The most cells that a row reads of it. The size of a computed one is not known, and counts as large.
    std::size_t most_cells(const argument& array) const {
        const argument& given = shape_of(array);
        if (!given.range) return given.one ? 1 : largest_array;
        return (given.range->first.rows() + (movement_of(given) == movement::expanding ? rows_ - 1 : 0)) *
               given.range->first.columns();
    }

    /// Whether it is a call that is not applied to each cell of an array.
    bool has_single_values() const {
        if (call_.source->kind != expression_kind::call || given_.size() != call_.source->operands.size()) return false;
        for (std::size_t index = 0; index < given_.size(); ++index) {
            if (takes_one_value(call_.callee().parameter_at(index)) && !given_[index].one) return false;
        }
        return true;
    }

    bool is_worth_tracing() const {
        const auto is_unrollable = [&](const argument& given) {
            if (!given.range) return given.one || given.cells || given.is_fixed();
            return given.range->top_moves == given.range->bottom_moves && most_cells(given) <= longest_ordered_window;
        };
        const function& callee = call_.callee();
        return callee.traced != nullptr && !callee.has(trait::is_random) && !call_.reads_scanned_cells &&
               rows_ >= 2 * rows_to_a_trace && std::ranges::all_of(given_, is_unrollable);
    }

    /// Whether the function's own body keeps what lets it follow these ranges.
    bool goes_on_from_earlier_rows() const {
        const function& callee = call_.callee();
        const bool follows = callee.has(trait::follows_moving_range);
        const auto is_followed = [&](const argument& given) {
            return given.is_fixed() || (given.range && !given.one && (follows || !given.range->top_moves));
        };
        return (follows || callee.has(trait::continues_as_range_expands)) && std::ranges::all_of(given_, is_followed);
    }

    bool can_call_on_host() const {
        return has_single_values() && call_.callee().host != nullptr && !call_.callee().has(trait::is_random) &&
               !call_.has_moving_list();
    }

    std::optional<strategy> by_algorithm() const {
        switch (call_.callee().plan) {
            case algorithm::aggregate:
                if (call_.reads_scanned_cells)
                    return strategy{"a fold that is carried from row to row", false, plans::aggregate_call};
                return for_aggregate(*aggregate_of(call_.callee()), given_, plans::aggregate_call);
            case algorithm::conditional: return for_conditional();
            case algorithm::count_blank:
                return when(movement_of(given_[0]).has_value(),
                            {"counts, as differences of running counts", false, plans::count_blank});
            case algorithm::subtotal: return for_subtotal();
            case algorithm::order:
                return for_order(given_[statistic_of(call_.callee()).range_index()], plans::order_call);
            case algorithm::vertical_lookup: return for_search(by_match_type(3), 3, plans::vertical_lookup);
            case algorithm::horizontal_lookup: return for_search(by_match_type(3), 3, plans::horizontal_lookup);
            case algorithm::lookup: return for_search(search_method::of_match_type(1), 3, plans::lookup);
            case algorithm::match: return for_search(by_match_type(2), 2, plans::match);
            case algorithm::x_lookup: return for_search(by_modes(4), 4, plans::x_lookup);
            case algorithm::x_match: return for_search(by_modes(2), 2, plans::x_match);
            case algorithm::index:
                return when(movement_of_list(given_[0]) && given_.size() <= 3,
                            {"a gather from the range", false, plans::index});
            default: break;
        }
        const auto is_one_value = [](const argument& given) { return given.one.has_value(); };
        const auto is_in_row = [](const argument& given) {
            constexpr std::size_t most_columns = 64;
            return given.one || given.cells ||
                   (given.range && given.range->slides() && given.range->first.rows() == 1 &&
                    given.range->first.columns() <= most_columns);
        };
        constexpr std::string_view joined = "texts joined a column at a time, on the CPU";
        const bool is_concat = call_.callee().is(ops::concat);
        if (call_.callee().plan == algorithm::join || (is_concat && std::ranges::all_of(given_, is_one_value)))
            return strategy{joined, false, join_columns, true};
        const bool has_one_delimiter =
            call_.callee().is(ops::text_join) && given_[0].one && given_[0].is_fixed() && given_[1].is_fixed();
        return when((is_concat || has_one_delimiter) && std::ranges::all_of(given_, is_in_row),
                    {joined, false, join_lists, true});
    }

    static std::optional<strategy> when(bool applies, strategy chosen) {
        return applies ? std::optional(chosen) : std::nullopt;
    }
    using runner = decltype(strategy::run);

    std::optional<strategy> for_aggregate(const aggregate& kind, std::span<const argument> lists, runner run) const {
        std::size_t cells = 0;
        for (const argument& each : lists) {
            if (!each.one && !movement_of(each)) return std::nullopt;
            cells += most_cells(each);
        }
        const auto longest =
            std::ranges::max_element(lists, {}, [&](const argument& each) { return most_cells(each); });
        const bool can_run = !kind.spread && movement_of(*longest) <= movement::expanding &&
                             std::all_of(lists.begin(), longest, std::mem_fn(&argument::is_fixed));
        return strategy{!kind.fold                        ? "counts, as differences of running counts"
                        : is_extreme(*kind.fold)          ? "each window's extreme, from the extremes of its parts"
                        : can_run                         ? "one running fold down the range, on the CPU"
                        : cells <= longest_ordered_window ? "each window folded in order"
                        : kind.fold == fold_kind::product
                            ? "products of moving windows in extended precision, on the CPU"
                            : "exact sums, as differences of running totals",
                        false, run};
    }

    /// For the cells of a range that pass some equalities and inequalities with the row.
    strategy for_selection(const aggregate& kind, const argument& range, bool has_groups, std::size_t inequalities,
                           runner run) const {
        const movement moves = *movement_of(range);
        if (inequalities == 0 && !has_groups) return *for_aggregate(kind, {&range, 1}, run);
        if (inequalities == 0) {
            return {moves == movement::fixed ? "groups found by hashing, and each folded once"
                    : moves == movement::expanding
                        ? "groups found by hashing, and a running fold of each"
                        : "groups found by hashing, and sorted so that a row's cells lie side by side",
                    false, run};
        }
        const std::size_t tests = inequalities + (moves == movement::fixed ? 0 : 1);
        // A sum of so few cells is taken in order, and so needs no algorithm.
        if (kind.fold == fold_kind::sum && most_cells(range) <= longest_ordered_window)
            return {"scans its range, which is short", false, run};
        if (tests > (kind.fold && is_extreme(*kind.fold) ? 1 : 2))
            return {has_groups ? "scans its group for every row that asks something new"
                               : "scans its range for every row that asks something new",
                    !has_groups, run};
        return {tests == 2 ? "the range sorted once, with a wavelet matrix on the CPU for the second inequality"
                           : "the range sorted once, and each row's cells found by searches",
                false, run};
    }

    /// Whether its ranges are small and of one shape, and some slide while the others are fixed.
    bool can_unroll(const conditional_form& form) const {
        const std::size_t end = form.end_of_pairs(given_.size());
        if (call_.reads_scanned_cells || (end - form.first_pair()) % 2 != 0 || !given_[0].range) return false;
        const area& shape = given_[0].range->first;
        bool has_sliding = false;
        for (std::size_t index = 0; index < given_.size(); ++index) {
            const argument& given = given_[index];
            if (takes_one_value(call_.callee().parameter_at(index)) || (index >= end && given.is_omitted())) continue;
            if (!given.range || given.range->top_moves != given.range->bottom_moves ||
                given.range->first.rows() != shape.rows() || given.range->first.columns() != shape.columns())
                return false;
            has_sliding = has_sliding || given.range->slides();
        }
        return has_sliding && shape.size() <= most_unrolled_cells && shape.rows() <= most_unrolled_rows;
    }

    std::optional<strategy> for_conditional() const {
        const conditional_form& form = form_of(call_.callee());
        if (can_unroll(form))
            return strategy{"a step for each cell in the fused pass", false, plans::unrolled_conditional};
        const auto moves_alike = [&](const argument& each) { return movement_of(each) == movement_of(given_[0]); };
        if (!movement_of(given_[0]) || (given_.size() > form.end_of_pairs(given_.size()) &&
                                        !given_.back().is_omitted() && !moves_alike(given_.back())))
            return std::nullopt;
        bool has_groups = false;
        std::vector<std::optional<moving_area>> ordered;
        for (std::size_t index = form.first_pair(); index + 1 < form.end_of_pairs(given_.size()); index += 2) {
            if (!moves_alike(given_[index])) return std::nullopt;
            if (given_[index + 1].is_fixed()) continue;
            const operation* joined = joined_criterion_in(plan_, given_[index + 1]);
            const cell prefix = joined != nullptr ? joined->arguments[0].literal() : empty_text;
            const bool is_equality = prefix.is_text() && (prefix == empty_text || texts_.view(prefix) == "=");
            has_groups = has_groups || is_equality;
            if (!is_equality && std::ranges::count(ordered, given_[index].range) == 0)
                ordered.push_back(given_[index].range);
        }
        return for_selection(form.kind, given_[0], has_groups, ordered.size(), plans::conditional_call);
    }

    strategy for_sites() const {
        std::size_t equalities = 0, inequalities = 0;
        bool is_pure = true, are_grouped = true;
        for (const operation& site : call_.sites) {
            const plans::correlation links(plan_, *site.arguments[*plans::deciding_argument(plan_, site)].element);
            equalities = std::ranges::count(links.comparisons, relation::equal, &plans::comparison::kind);
            std::set<std::uint32_t> ordered;
            for (const plans::comparison& test : links.comparisons) {
                if (test.kind != relation::equal) ordered.insert(test.element.index);
            }
            inequalities = ordered.size();
            is_pure = links.other_inputs.empty();
            are_grouped = are_grouped && equalities > 0;
        }
        const operation& last = call_.sites.back();
        const function& callee = last.callee();
        const bool is_of_filter = plans::reads_filtered_list(call_);
        const bool is_whole = is_of_filter || (call_.sites.size() == 1 && last.source == call_.source);
        const bool is_search = role_of(callee, 0) == array_role::whole && role_of(callee, 1) == array_role::deciding &&
                               callee.plan != algorithm::order;
        const aggregate* kind = is_of_filter ? aggregate_of(call_.callee())
                                : is_search  ? &aggregates::minimum
                                             : plans::aggregate_consuming(callee);
        const argument& range =
            *plans::arrays_in(plan_, *last.arguments[*plans::deciding_argument(plan_, last)].element)[0];
        if (is_whole && is_pure && kind != nullptr && !kind->spread) {
            const strategy selected = for_selection(*kind, range, equalities > 0, inequalities, plans::unnest);
            if (!selected.scans) return selected;
        }
        if (is_whole && is_pure && are_grouped && inequalities == 0 && range.is_fixed() &&
            plans::takes_order_of_first(call_.callee(), given_))
            return {"groups found by hashing, and each sorted once, on the CPU", false, plans::unnest};
        if (are_grouped)
            return {"groups found by hashing, and each distinct question answered from its group", false,
                    plans::unnest};
        if (is_whole && kind != nullptr && !is_search && range.is_fixed())
            return {"all pairs, as a loop in each row's program", true, plans::unnest};
        return {"all pairs, once for each distinct question", true, plans::unnest};
    }

    std::optional<strategy> for_order(const argument& list, runner run) const {
        // A row sorts so few cells faster for itself.
        constexpr std::size_t most_sorted_by_row = 16;
        const bool has_other_lists = call_.callee().plan == algorithm::order &&
                                     statistic_of(call_.callee()).kind == order_statistic::measure::median &&
                                     given_.size() > 1;
        if (!movement_of(list) || has_other_lists) return std::nullopt;
        if (list.is_fixed()) return strategy{"the range sorted once", false, run};
        return when(most_cells(list) > most_sorted_by_row,
                    {"the range sorted once, and a wavelet matrix for its windows, on the CPU", false, run});
    }

    std::optional<strategy> for_subtotal() const {
        const std::size_t first_range = takes_one_value(call_.callee().parameter_at(1)) ? 2 : 1;
        if (!given_[0].is_fixed() || !given_[first_range - 1].is_fixed()) return std::nullopt;
        // Numbers that are read from cells are not known yet, and are described as SUM's.
        const auto plain = delegation_of(
            call_.callee(), [&](std::size_t index) { return literal_or(given_, index, index == 0 ? 9 : 0); });
        if (!plain) return std::nullopt;
        if (const aggregate* kind = aggregate_of(plain->plain))
            return for_aggregate(*kind, given_.subspan(first_range), plans::subtotal);
        return plain->plain.plan == algorithm::order ? for_order(given_[first_range], plans::subtotal) : std::nullopt;
    }

    /// An option that is read from a cell is not known yet, and is described as an exact match.
    search_method by_match_type(std::size_t index) const {
        return search_method::of_match_type(index < given_.size() ? literal_or(given_, index, 0) : 1);
    }
    std::optional<search_method> by_modes(std::size_t index) const {
        return search_method::of_modes(literal_or(given_, index, 0), literal_or(given_, index + 1, 1));
    }

    std::optional<strategy> for_search(std::optional<search_method> method, std::size_t first_option,
                                       runner run) const {
        const std::optional<movement> moves = movement_of_list(given_[1]);
        const bool has_results = call_.callee().plan == algorithm::x_lookup ||
                                 (call_.callee().plan == algorithm::lookup && given_.size() > 2);
        if (!method || !moves || method->match == match_mode::regular_expression ||
            (has_results && !movement_of_list(given_[2])) ||
            !std::ranges::all_of(given_.subspan(std::min(first_option, given_.size())), &argument::is_fixed))
            return std::nullopt;
        const bool is_linear = method->search <= search_mode::last;
        const bool is_short = given_[1].cells || (given_[1].range && is_short_window(*given_[1].range));
        if (is_short && (is_linear ? method->is_exact() : method->search == search_mode::ascending_by_type))
            return strategy{"a comparison with each cell in the fused pass", false, run};
        if (given_[1].cells) return std::nullopt;
        if (is_linear && method->is_exact()) {
            const bool is_hashed =
                moves == movement::fixed || (moves == movement::expanding && method->search == search_mode::first);
            return strategy{is_hashed ? "a hash index of the range, probed for every row"
                                      : "the range sorted by key and position, searched for every row",
                            false, run};
        }
        if (moves == movement::fixed && (is_linear || method->search == search_mode::ascending_by_type))
            return strategy{"the range sorted once, and searched for every row", false, run};
        if (method->search == search_mode::descending_by_type)
            return strategy{"scans its range for each distinct value", true, run};
        return when(!is_linear, {"a binary search on the CPU for each distinct value", false, run});
    }

    const plan& plan_;
    const operation& call_;
    std::span<const argument> given_;
    std::size_t rows_;
    const text_pool& texts_;
};

}  // namespace

strategy choose_strategy(const plan& planned, const operation& call, std::size_t rows, const text_pool& texts) {
    return chooser(planned, call, rows, texts).choose();
}

bool is_unnestable(const plan& planned, const operation& call) {
    const std::optional<std::size_t> deciding = plans::deciding_argument(planned, call);
    for (std::size_t index = 0; deciding && index < call.arguments.size(); ++index) {
        const argument& given = call.arguments[index];
        if (takes_one_value(call.callee().parameter_at(index)) && !given.one) return false;
        if (role_of(call.callee(), index) == array_role::paired && !given.element) return false;
        if (index != *deciding && role_of(call.callee(), index) == array_role::deciding && !given.one &&
            !given.is_fixed())
            return false;
    }
    return deciding.has_value();
}

const operation* joined_criterion_in(const plan& planned, const argument& criterion) {
    const operation* join = planned.operation_of(criterion);
    const bool is_join = join != nullptr && join->arguments.size() == 2 &&
                         (join->callee().plan == algorithm::join || join->callee().is(ops::concat));
    return is_join && join->arguments[0].is_fixed() && join->arguments[0].one && join->arguments[1].one ? join
                                                                                                        : nullptr;
}

}  // namespace filldown
