// Each order statistic, written once over sorted numbers: those of a lone cell, or those of every row of a run.
//
// `Sorted` offers:
//     count()              how many numbers there are, or the first error among the cells
//     at(place)            the number at the whole part of a place; #N/A outside them
//     count_before(key)    how many come before a key, in the order of a sort
//     call(name, ...)      a lane function of values and constants
#pragma once

#include "functions/ranges/lane_name.hpp"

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

    /// Which argument holds the numbers. Of the others, RANK's second is a logical, and the rest are numbers.
    constexpr std::size_t range_index() const { return kind <= measure::average_rank ? 1 : 0; }
};

namespace order_steps {

inline constinit const lane_name place_of_smallest = "place of smallest", place_of_largest = "place of largest",
                                 place_of_percentile = "place of percentile",
                                 fraction_of_quartile = "fraction of quartile", place_above = "place above",
                                 interpolated = "interpolated", midpoint = "midpoint",
                                 place_of_ranked = "place of ranked", rank_from = "rank from",
                                 average_rank = "average rank", percent_rank = "percent rank",
                                 digits_kept = "digits kept", round_down = "ROUNDDOWN", choose = "IF", negation = "NOT",
                                 successor = "successor";

template <class Sorted, class Value>
Value rank(Sorted& numbers, Value number, Value ascending) {
    const Value passed = numbers.count_before(numbers.call(choose, ascending, number, numbers.call(successor, number)));
    const Value found = numbers.at(numbers.call(place_of_ranked, passed, ascending));
    return numbers.call(rank_from, number, numbers.count(), ascending, passed, found);
}

template <class Sorted, class Value>
Value percentile(Sorted& numbers, Value fraction, bool exclusive) {
    const Value place = numbers.call(place_of_percentile, numbers.count(), fraction, exclusive);
    return numbers.call(interpolated, place, numbers.at(place), numbers.at(numbers.call(place_above, place)));
}

template <class Sorted, class Value>
Value rank_as_fraction(Sorted& numbers, Value number, Value significance, bool exclusive) {
    const Value below = numbers.count_before(number);
    const Value lower = numbers.at(numbers.call(place_of_ranked, below, false));
    const Value fraction =
        numbers.call(percent_rank, numbers.count(), number, below, lower, numbers.at(below), exclusive);
    return numbers.call(round_down, fraction, numbers.call(digits_kept, significance));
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
            return numbers.call(average_rank, rank(numbers, first, second),
                                rank(numbers, first, numbers.call(negation, second)), numbers.count());
        case measure::smallest: return numbers.at(numbers.call(place_of_smallest, numbers.count(), first));
        case measure::largest: return numbers.at(numbers.call(place_of_largest, numbers.count(), first));
        case measure::percentile: return percentile(numbers, first, statistic.exclusive);
        case measure::quartile:
            return percentile(numbers, numbers.call(fraction_of_quartile, first), statistic.exclusive);
        case measure::percent_rank: return rank_as_fraction(numbers, first, second, statistic.exclusive);
        case measure::median: break;
    }
    const Value middle = numbers.call(place_of_percentile, numbers.count(), 0.5, false);
    return numbers.call(midpoint, numbers.at(middle), numbers.at(numbers.call(place_above, middle)));
}

}  // namespace filldown
