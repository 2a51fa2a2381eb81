// Means, spreads and shapes, as sums that can be carried on.
//
// Each block of numbers is measured about its own mean, in two passes. Its sums are then moved to the list's first
// number and added up, and moved to the list's mean at the end. That cancels bits, so it is done in wide numbers.
#pragma once

#include <array>
#include <span>
#include <tuple>

#include "functions/statistics/wide_number.hpp"

namespace filldown {

inline constexpr std::size_t numbers_per_block = 64;

/// At least one number, as distances from their mean.
template <class Number>
struct centred {
    explicit centred(std::span<const double> numbers);

    std::size_t count;
    Number first, centre;
    Number sum = 0;  ///< It would be 0 but for rounding.
    std::array<Number, numbers_per_block> distances;
};

/// Makes a measure of single numbers, or of pairs, out of sums that take blocks.
template <class Sums, std::size_t Lists = 1, class Number = double>
class in_blocks {
public:
    void add(std::same_as<double> auto... numbers) {
        std::size_t list = 0;
        ((waiting_[list++][count_] = numbers), ...);
        if (++count_ < numbers_per_block) return;
        sums_ = total();
        count_ = 0;
    }

    Sums total() const {
        Sums all = sums_;
        const auto add_waiting = [&](const auto&... lists) { all.add(centred<Number>({lists.data(), count_})...); };
        if (count_ > 0) std::apply(add_waiting, waiting_);
        return all;
    }

private:
    Sums sums_;
    std::size_t count_ = 0;
    std::array<std::array<double, numbers_per_block>, Lists> waiting_{};
};

/// Sums of products are in `scale()` for each factor.
template <class Number>
class basic_moments {
public:
    basic_moments() = default;
    explicit basic_moments(std::span<const double> numbers);

    void add(const centred<Number>& block);
    /// Slower, but all in wide numbers. Returns the number's distance from the first.
    wide<Number> add_exactly(Number number);

    double count() const { return count_; }
    [[gnu::flatten]] wide<Number> wide_mean() const { return sum_ / count_ * (1 / scale_) + first_; }
    /// 1, or a small power of two once the squares have come near to overflowing.
    double scale() const { return scale_; }
    Number mean() const { return wide_mean().rounded(); }
    /// The sum of the products of two blocks' distances from the first numbers, once both blocks have been added.
    wide<Number> products_with(const basic_moments& other, const centred<Number>& own,
                               const centred<Number>& others) const;
    /// Moves such a sum to the means.
    wide<Number> scatter_with(const basic_moments& other, wide<Number> products) const;
    wide<Number> scatter() const { return scatter_with(*this, squares_); }
    /// Of the distances from the mean. It is exactly 0 if the numbers are all the same.
    Number squares() const { return scatter().rounded() / scale_ / scale_; }
    Number sample_variance() const { return squares() / (count_ - 1); }

private:
    wide<Number> shift_of(const centred<Number>& block) const;

    double count_ = 0, scale_ = 1;
    Number first_ = 0;
    wide<Number> sum_, squares_;
};
using moments = basic_moments<double>;

/// The means of the second to fourth powers of the distances from the mean, in some unit.
template <class Number>
struct central_moments {
    Number second, third, fourth;
};

template <class Number>
class higher_moments {
public:
    void add(const centred<Number>& block);

    double count() const { return count_; }
    central_moments<Number> central() const;

private:
    void shrink();

    double count_ = 0;
    Number first_ = 0;
    double scale_ = 0x1p1000;  ///< A power of two that keeps every distance below 1, so that no power overflows.
    std::array<wide<Number>, 4> powers_;
};

}  // namespace filldown
