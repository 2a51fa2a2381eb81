#include "compile/unrolled_calls.hpp"

#include "functions/references.hpp"

namespace filldown {
namespace {

/// The `Cells` of finish_aggregate, with one step for each cell, in Excel's order.
class unrolled_cells {
public:
    unrolled_cells(axis& along, std::vector<term_array> lists)
        : axis_(along), terms_(along.terms()), lists_(std::move(lists)) {}

    /// Each step belongs with the cell of a long range that it reads, so that no row of a model has to be kept for it.
    void for_each(function_ref<void(term& value, std::size_t index)> visit) {
        axis_.credit({});
        for (term_array& list : lists_) {
            for (std::size_t index = 0; index < list.cells.size(); ++index) {
                visit(list.cells[index], index);
                axis_.credit(list.is_long() ? std::optional(list.place_of(index)) : std::nullopt);
            }
        }
    }

    term fold(fold_kind kind) { return reduce(step_of(kind), {}); }
    term squares_around(term mean) { return reduce(ops::squared_distance_step, {}, mean); }
    term count() { return reduce(ops::count_step, 0); }
    term last_number() { return reduce(ops::last_step, {}); }
    term constant(cell value) { return terms_.constant(value); }
    template <class... Arguments>
    term call(const lane_handle<sizeof...(Arguments)>& callee, Arguments... arguments) {
        return terms_.call(callee, arguments...);
    }

private:
    template <class... More>
    term reduce(const function& step, cell first, More... more) {
        term state = constant(first);
        for_each([&](term& value, std::size_t /*index*/) {
            state = terms_.apply(step, std::array{state, value, more...});
        });
        return state;
    }

    axis& axis_;
    term_builder& terms_;
    std::vector<term_array> lists_;
};

/// The `Cells` of finish_aggregate, for a tally that is complete.
struct tallied_terms {
    term_builder& terms;
    term_tally all;

    term fold(fold_kind /*kind*/) const { return all.state; }
    term squares_around(term mean) const { return mean; }  // No spread is tallied.
    term count() const { return all.count; }
    term last_number() const { return all.last; }
    term constant(cell value) const { return terms.constant(value); }
    template <class... Arguments>
    term call(const lane_handle<sizeof...(Arguments)>& callee, Arguments... arguments) const {
        return terms.call(callee, arguments...);
    }
};

/// Goes on from the longest range so far that began alike: down the rows, or along the only one.
term running_aggregate(axis& along, running_tallies& known, const aggregate& kind, const area& cells) {
    term_builder& terms = along.terms();
    const bool is_across = cells.rows() == 1;
    const auto line = [&](std::size_t index) {
        return is_across ? cells.part(0, index, 1, 1) : cells.part(index, 0, 1, cells.columns());
    };
    std::vector<term_tally>& tallies = known[{&kind, line(0), is_across}];
    if (tallies.empty()) tallies.push_back({terms.constant({}), terms.constant(0), terms.constant({})});
    const std::size_t lines = is_across ? cells.columns() : cells.rows();
    for (std::size_t index = 0; (index = tallies.size() - 1) < lines;) {
        term_tally next = tallies[index];
        for (address place = line(index).corner(); place.column <= line(index).last_column; ++place.column) {
            term value = along.cell_at(place, false);
            along.credit({});
            if (kind.prepare != nullptr) value = terms.call(*kind.prepare, value);
            if (kind.fold) next.state = terms.apply(step_of(*kind.fold), std::array{next.state, value});
            if (kind.needs_count) next.count = terms.call(ops::count_step, next.count, value);
            if (kind.needs_last) next.last = terms.call(ops::last_step, next.last, value);
            along.credit(place);
        }
        // Reading a cell lowers its formula, which may have gone on with the same tallies.
        if (tallies.size() == index + 1) tallies.push_back(next);
    }
    tallied_terms all{terms, tallies[lines]};
    return finish_aggregate(kind, all);
}

std::optional<term> unroll_sum_product(lowering& lower, axis& along, std::span<const lowered> arguments) {
    term_builder& terms = along.terms();
    // Ranges that all slide can be multiplied once, before they are summed. Fixed weights cannot.
    const auto is_fixed = [](const lowered& given) { return !given.source->facts.varies_by_row; };
    const unrolling purpose = std::ranges::any_of(arguments, is_fixed) ? unrolling::weighted_sum : unrolling::aggregate;
    std::vector<term_array> factors;
    for (const lowered& given : arguments) {
        std::optional<term_array> factor = lower.unrolled(given, purpose);
        if (!factor || (!factors.empty() && (factor->rows != factors[0].rows || factor->columns != factors[0].columns)))
            return std::nullopt;
        if (factor->is_single()) factor->cells[0] = terms.call(ops::lone_factor, factor->cells[0]);
        factors.push_back(std::move(*factor));
    }
    unrolled_cells products(along, {factors[0]});
    products.for_each([&](term& product, std::size_t index) {
        for (const term_array& factor : std::span(factors).subspan(1))
            product = terms.call(ops::product_of_numbers, product, factor.cells[index]);
    });
    return finish_aggregate(aggregates::sum, products);
}

std::optional<term> unroll_count_blank(lowering& lower, term_builder& terms, const lowered& range) {
    const auto cells = range.as<moving_area>() != nullptr ? lower.unrolled(range, unrolling::aggregate) : std::nullopt;
    if (!cells) return std::nullopt;
    term count = terms.constant(0);
    for (const term value : cells->cells) count = terms.call(ops::add, count, one_if_empty(terms, value));
    return count;
}

}  // namespace

std::optional<term> unroll_aggregate(lowering& lower, axis& along, const aggregate& kind,
                                     std::span<const lowered> arguments) {
    term_builder& terms = along.terms();
    if (const moving_area* range = arguments.size() == 1 ? arguments[0].as<moving_area>() : nullptr;
        range != nullptr && !kind.spread && along.tallies() != nullptr) {
        const area used = along.used_part(range->first);
        if (term_array{used.rows(), used.columns()}.is_long() && along.can_unroll({used}, unrolling::aggregate))
            return running_aggregate(along, *along.tallies(), kind, used);
    }
    std::vector<term_array> lists;
    std::size_t extent = 0;
    const auto add = [&](const lowered& given) {
        std::optional<term_array> cells = lower.unrolled(given, unrolling::aggregate);
        if (!cells) return false;
        if (const std::optional<single> one = lower.one_value(given)) {
            const std::optional<term> listed = as_listed(terms, kind, *one);
            if (!listed) return false;
            cells->cells = {*listed};
        } else if (kind.counts_blanks_of_arrays && !cells->is_reference) {
            std::ranges::fill(cells->cells, terms.constant(1));
        }
        extent += cells->cells.size();
        lists.push_back(std::move(*cells));
        return true;
    };
    for (const lowered& given : arguments) {
        const moving_area* range = given.as<moving_area>();
        const operand* known = given.as<operand>();
        // Blanks change no aggregate, but a spread goes by their number.
        const auto add_area = [&](const area& cells) {
            return add({given.source, moving_area{kind.spread ? cells : along.used_part(cells)}});
        };
        const bool is_added = range != nullptr && range->is_fixed() ? add_area(range->first)
                              : known != nullptr && known->is_reference()
                                  ? std::ranges::all_of(areas_of(*known), add_area)
                                  : add(given);
        if (!is_added) return std::nullopt;
    }
    // A longer spread comes from exact sums.
    if (kind.spread && extent > longest_ordered_window) return std::nullopt;

    unrolled_cells cells(along, std::move(lists));
    if (kind.prepare != nullptr)
        cells.for_each([&](term& value, std::size_t /*index*/) { value = terms.call(*kind.prepare, value); });
    return finish_aggregate(kind, cells);
}

std::optional<term> as_listed(term_builder& terms, const aggregate& kind, const single& given) {
    if (terms.types(given.value).within(number_or_error)) return given.value;
    if (given.is_of_unknown_origin) return std::nullopt;
    if (given.is_reference && terms.constant_value(*given.is_reference) == cell(true)) return given.value;
    const term direct = kind.direct(terms, given.value);
    return given.is_reference ? terms.call(ops::if_else, *given.is_reference, given.value, direct) : direct;
}

term one_if_empty(term_builder& terms, term value) {
    const term is_empty =
        terms.call(ops::either, terms.call(ops::same, value, cell()), terms.call(ops::same, value, empty_text));
    return terms.call(ops::if_else, is_empty, 1, 0);
}

std::optional<term> unroll_call(lowering& lower, axis& along, const function& callee,
                                std::span<const lowered> arguments) {
    switch (callee.plan) {
        case algorithm::aggregate: return unroll_aggregate(lower, along, *aggregate_of(callee), arguments);
        case algorithm::sum_product: return unroll_sum_product(lower, along, arguments);
        case algorithm::count_blank: return unroll_count_blank(lower, along.terms(), arguments[0]);
        default: return std::nullopt;
    }
}

}  // namespace filldown
