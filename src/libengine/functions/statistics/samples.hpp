// Lists of numbers, alone or in pairs, and their moments.
#pragma once

#include <numeric>

#include "functions/numbers.hpp"

namespace filldown {

inline double mean_of(std::span<const double> numbers) {
    return std::accumulate(numbers.begin(), numbers.end(), 0.0) / static_cast<double>(numbers.size());
}

/// The total of `term(number)`, added in order.
template <class Term>
double sum_over(std::span<const double> numbers, Term term) {
    double total = 0;
    for (const double number : numbers) total += term(number);
    return total;
}

struct moments {
    double count = 0, mean = 0;
    double squares = 0;  ///< Of the distances from the mean. It is exactly 0 if the numbers are all the same.

    moments() = default;
    explicit moments(std::span<const double> numbers);

    double sample_variance() const { return squares / (count - 1); }
};

/// The places at which two arrays both hold a number.
struct number_pairs {
    std::vector<double> first, second;
    cell error;  ///< The first in either array; #N/A if their sizes differ; otherwise a blank.
};

number_pairs collect_pairs(const grid& first, const grid& second);

/// Calls a function of the table, such as a distribution, with numbers.
cell call_with(context& here, std::string_view name, std::initializer_list<operand> arguments);

}  // namespace filldown
