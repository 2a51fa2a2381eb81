// Adds up powers, and moves them to the mean.
#include "functions/statistics/moments.hpp"

namespace filldown {

moments::moments(std::span<const double> numbers) {
    for (const double number : numbers) add(number);
}

[[gnu::flatten]] wide_number moments::add(double number) {
    if (count_++ == 0) first_ = number;
    const wide_number distance = wide_number::difference(number, first_);
    sum_ += distance;
    squares_ += distance * distance;
    return distance;
}

wide_number moments::scatter_with(const moments& other, wide_number products) const {
    return count_ > 0 ? products - sum_ * other.sum_ / count_ : 0;
}

void higher_moments::fit(double distance) {
    const double scale = std::ldexp(0.5, -std::ilogb(distance)), change = scale / scale_;
    for (std::size_t order = 0; order < powers_.size(); ++order) {
        for (wide_number& power : std::span(powers_).subspan(order)) power = power * change;
    }
    scale_ = scale;
}

[[gnu::flatten]] void higher_moments::add(double number) {
    if (count_++ == 0) first_ = number;
    const wide_number distance = wide_number::difference(number, first_);
    if (std::abs(distance.rounded()) * scale_ >= 1) fit(distance.rounded());
    const wide_number scaled = distance * scale_, square = scaled * scaled;
    powers_[0] += scaled;
    powers_[1] += square;
    powers_[2] += square * scaled;
    powers_[3] += square * square;
}

// Nothing is divided before the end, so that small whole numbers stay exact, and a symmetric list has no skew at all.
central_moments higher_moments::central() const {
    const auto& [sum, squares, cubes, fourths] = powers_;
    const wide_number n = count_, square = sum * sum;
    const wide_number second = n * squares - square;
    const wide_number third = n * (n * cubes - 3 * sum * squares) + 2 * square * sum;
    const wide_number fourth = n * (n * (n * fourths - 4 * sum * cubes) + 6 * square * squares) - 3 * square * square;
    return {second.rounded(), third.rounded(), fourth.rounded()};
}

}  // namespace filldown
