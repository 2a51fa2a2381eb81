#include "compile/unrolled_order.hpp"

#include "compile/unrolled_calls.hpp"

namespace filldown {
namespace {

void put_in_order(term_builder& terms, term& first, term& second) {
    const term lesser = terms.call(ops::lesser_number, first, second);
    second = terms.call(ops::greater_number, first, second);
    first = lesser;
}

/// Batcher's merge exchange (Knuth 5.2.2 M).
void sort_by_network(term_builder& terms, std::span<term> keys) {
    const std::size_t top = std::bit_ceil(keys.size()) / 2;
    for (std::size_t p = top; p > 0; p /= 2) {
        for (std::size_t q = top, r = 0, d = p; d > 0; d = q - p, q /= 2, r = p) {
            for (std::size_t i = 0; i + d < keys.size(); ++i) {
                if ((i & p) == r) put_in_order(terms, keys[i], keys[i + d]);
            }
        }
    }
}

/// The `Sorted` of functions/ranges/order_statistics.hpp.
struct sorted_terms {
    term_builder& terms;
    std::span<const term> values, sorted;
    term total;

    term count() const { return total; }
    term at(term place) const {
        const term whole = call(ops::place_below, place);
        const term outside = call(ops::if_else, call(ops::is_error, place), place, error_code::na);
        term found = outside;
        for (std::size_t index = 0; index < sorted.size(); ++index)
            found = call(ops::if_else, call(ops::same, whole, index), sorted[index], found);
        return call(ops::if_else, call(ops::precedes, whole, total), found, outside);
    }
    term count_before(term key) const {
        term before = terms.constant(0);
        for (const term value : values) {
            const term counts = call(ops::both, call(ops::is_number, value), call(ops::precedes, value, key));
            before = call(ops::add, before, counts);
        }
        return before;
    }
    template <class... Arguments>
    term call(const lane_handle<sizeof...(Arguments)>& callee, Arguments... arguments) const {
        return terms.call(callee, arguments...);
    }
};

/// Leaves out the values that are known to be neither numbers nor errors.
bool add_listed(lowering& lower, axis& along, const lowered& given, std::size_t most, std::vector<term>& values) {
    term_builder& terms = along.terms();
    if (const std::optional<single> one = lower.one_value(given)) {
        const std::optional<term> listed = as_listed(terms, aggregates::sum, *one);
        if (listed) values.push_back(*listed);
        return listed.has_value();
    }
    lowered used = given;
    if (moving_area* range = std::get_if<moving_area>(&used.form)) {
        range->first = along.used_part(range->first);
        if (range->first.size() > most) return false;
    }
    const std::optional<term_array> cells = lower.unrolled(used, unrolling::sorting);
    if (!cells) return false;
    std::ranges::copy_if(cells->cells, std::back_inserter(values),
                         [&](term value) { return (terms.types(value) & number_or_error) != type_set(); });
    return values.size() <= most;
}

}  // namespace

std::vector<term> sort_terms(term_builder& terms, std::span<const term> values) {
    std::vector<term> keys;
    for (const term value : values) keys.push_back(terms.call(ops::number_or_greatest, value));
    const auto is_constant = [&](term key) { return terms.constant_value(key).has_value(); };
    const auto varying =
        static_cast<std::size_t>(keys.end() - std::stable_partition(keys.begin(), keys.end(), is_constant));
    // Where few of them vary, each of those passes once through the others.
    const std::size_t in_network = keys.size() - (std::cmp_greater(varying, std::bit_width(keys.size())) ? 0 : varying);
    sort_by_network(terms, std::span(keys).first(in_network));
    for (std::size_t passing = in_network; passing < keys.size(); ++passing) {
        for (term& other : std::span(keys).first(passing)) put_in_order(terms, other, keys[passing]);
    }
    return keys;
}

std::optional<unrolled_order> unrolled_order::of(lowering& lower, axis& along, const function& callee,
                                                 std::span<const lowered> arguments, std::size_t most_values) {
    unrolled_order call{along.terms(), statistic_of(callee)};
    for (std::size_t index = 0; index < std::max<std::size_t>(arguments.size(), 3); ++index) {
        if (index >= arguments.size()) {
            call.other_arguments.push_back(call.terms.constant(callee.defaults[index]));
        } else if (call.statistic.is_list(index)) {
            if (!add_listed(lower, along, arguments[index], most_values, call.values)) return std::nullopt;
        } else if (const std::optional<single> one = lower.one_value(arguments[index])) {
            call.other_arguments.push_back(one->value);
        } else {
            return std::nullopt;
        }
    }
    call.other_arguments.resize(2, call.terms.constant({}));
    return call;
}

term unrolled_order::count() const {
    term numbers = terms.constant(0), error = numbers;
    for (const term value : values) {
        numbers = terms.call(ops::count_step, numbers, value);
        error = terms.call(ops::add, error, terms.call(ops::error_or_zero, value));
    }
    return terms.call(ops::add, error, numbers);
}

term unrolled_order::result(std::span<const term> sorted, term count) const {
    sorted_terms numbers{terms, values, sorted, count};
    return compute(statistic, numbers, terms.coerced(other_arguments[0], parameter::number),
                   terms.coerced(other_arguments[1], statistic.last_parameter()));
}

}  // namespace filldown
