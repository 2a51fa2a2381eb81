// Each order statistic, written once over sorted numbers: those of a lone cell, or those of every row of a run.
//
// `Sorted` offers:
//     count()              how many numbers there are, or the first error among the cells
//     at(place)            the number at the whole part of a place; #N/A outside them
//     count_before(key)    how many come before a key, in the order of a sort
//     call(handle, ...)     a lane function of values and constants
#pragma once

#include "functions/handles.hpp"

namespace filldown {

/// The `user_data` of a function's row.
struct order_statistic {
    enum class measure : std::uint8_t {
        rank,
        average_rank,
        smallest,
        largest,
        median,
        percentile,
        quartile,
        percent_rank
    };

    measure kind;
    bool exclusive = false;

    /// Which argument holds the numbers. All of MEDIAN's do.
    constexpr std::size_t range_index() const { return kind <= measure::average_rank ? 1 : 0; }
    constexpr bool is_list(std::size_t index) const { return index == range_index() || kind == measure::median; }
    /// Of the two other arguments, the first is a number.
    constexpr parameter last_parameter() const { return range_index() == 1 ? parameter::logical : parameter::number; }
};

inline const order_statistic& statistic_of(const function& callee) {
    return *static_cast<const order_statistic*>(callee.user_data);
}

namespace order_steps {

template <class Sorted, class Value>
Value rank(Sorted& numbers, Value number, Value ascending) {
    const Value passed =
        numbers.count_before(numbers.call(ops::if_else, ascending, number, numbers.call(ops::successor, number)));
    const Value found = numbers.at(numbers.call(ops::place_of_ranked, passed, ascending));
    return numbers.call(ops::rank_from, number, numbers.count(), ascending, passed, found);
}

template <class Sorted, class Value>
Value percentile(Sorted& numbers, Value fraction, bool exclusive) {
    const Value place = numbers.call(ops::place_of_percentile, fraction, numbers.count(), exclusive);
    return numbers.call(ops::interpolated, place, numbers.at(place), numbers.at(numbers.call(ops::place_above, place)));
}

template <class Sorted, class Value>
Value rank_as_fraction(Sorted& numbers, Value number, Value significance, bool exclusive) {
    const Value below = numbers.count_before(number);
    const Value lower = numbers.at(numbers.call(ops::place_of_ranked, below, false));
    const Value fraction =
        numbers.call(ops::percent_rank, number, numbers.count(), below, lower, numbers.at(below), exclusive);
    return numbers.call(ops::round_down, fraction, numbers.call(ops::digits_kept, significance));
}

}  // namespace order_steps

/// `first` and `second` are the arguments besides the numbers, already coerced.
template <class Sorted, class Value>
Value compute(order_statistic statistic, Sorted& numbers, Value first, Value second) {
    using namespace order_steps;
    using measure = order_statistic::measure;
    switch (statistic.kind) {
        case measure::rank: return rank(numbers, first, second);
        case measure::average_rank:
            return numbers.call(ops::average_rank, rank(numbers, first, second),
                                rank(numbers, first, numbers.call(ops::negation, second)), numbers.count());
        case measure::smallest: return numbers.at(numbers.call(ops::place_of_smallest, first, numbers.count()));
        case measure::largest: return numbers.at(numbers.call(ops::place_of_largest, first, numbers.count()));
        case measure::percentile: return percentile(numbers, first, statistic.exclusive);
        case measure::quartile:
            return percentile(numbers, numbers.call(ops::fraction_of_quartile, first), statistic.exclusive);
        case measure::percent_rank: return rank_as_fraction(numbers, first, second, statistic.exclusive);
        case measure::median: break;
    }
    const Value middle = numbers.call(ops::place_of_percentile, 0.5, numbers.count(), false);
    return numbers.call(ops::midpoint, numbers.at(middle), numbers.at(numbers.call(ops::place_above, middle)));
}

}  // namespace filldown
