// Means, spreads and shapes, in one pass.
//
// They come from sums of powers of the distances from the first number. Moving those to the mean cancels some bits,
// about as many as the count has for a spread, and twice that for a shape; so the sums are wide.
#pragma once

#include <array>
#include <span>

#include "functions/statistics/wide_number.hpp"

namespace filldown {

class moments {
public:
    moments() = default;
    explicit moments(std::span<const double> numbers);

    /// Returns the number's distance from the first, for `scatter_with`.
    wide_number add(double number);

    double count() const { return count_; }
    wide_number wide_mean() const { return sum_ / count_ + first_; }
    double mean() const { return wide_mean().rounded(); }
    /// The sum of the products of the distances from the means, given that sum for the distances that `add` returned.
    wide_number scatter_with(const moments& other, wide_number products) const;
    wide_number scatter() const { return scatter_with(*this, squares_); }
    /// Of the distances from the mean. It is exactly 0 if the numbers are all the same.
    double squares() const { return scatter().rounded(); }
    double sample_variance() const { return squares() / (count_ - 1); }

private:
    double count_ = 0, first_ = 0;
    wide_number sum_, squares_;
};

/// The means of the second to fourth powers of the distances from the mean, in some unit.
struct central_moments {
    double second, third, fourth;
};

class higher_moments {
public:
    void add(double number);

    double count() const { return count_; }
    central_moments central() const;

private:
    void fit(double distance);

    double count_ = 0, first_ = 0;
    double scale_ = 0x1p1000;  ///< A power of two that keeps every distance below 1, so that no power overflows.
    std::array<wide_number, 4> powers_;
};

}  // namespace filldown
