// Adds up powers, and moves them to the mean.
#include "functions/statistics/moments.hpp"

#include <numeric>

namespace filldown {

centred_block::centred_block(std::span<const double> numbers) : count(numbers.size()), first(numbers[0]) {
    double total = 0;
    for (const double number : numbers) total += number - first;
    centre = first + total / static_cast<double>(count);
    for (std::size_t index = 0; index < count; ++index) sum += distances[index] = numbers[index] - centre;
}

moments::moments(std::span<const double> numbers) {
    for (std::size_t done = 0; done < numbers.size(); done += numbers_per_block)
        add(centred_block(numbers.subspan(done, std::min(numbers_per_block, numbers.size() - done))));
}

[[gnu::flatten]] void moments::add(const centred_block& block) {
    if (count_ == 0) first_ = block.first;
    count_ += static_cast<double>(block.count);
    sum_ += wide_number::difference(block.centre, first_) * static_cast<double>(block.count) + block.sum;
    squares_ += products_with(*this, block, block);
}

[[gnu::flatten]] wide_number moments::products_with(const moments& other, const centred_block& own,
                                                    const centred_block& others) const {
    const double within =
        std::inner_product(own.distances.begin(), own.distances.begin() + own.count, others.distances.begin(), 0.0);
    const wide_number shift = wide_number::difference(own.centre, first_);
    const wide_number other_shift = wide_number::difference(others.centre, other.first_);
    return within + other_shift * own.sum + shift * (other_shift * static_cast<double>(own.count) + others.sum);
}

[[gnu::flatten]] wide_number moments::add_exactly(double number) {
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

[[gnu::flatten]] void higher_moments::add(const centred_block& block) {
    if (count_ == 0) first_ = block.first;
    const auto count = static_cast<double>(block.count);
    count_ += count;
    const auto distances = std::span(block.distances).first(block.count);
    double farthest = std::abs(block.centre - first_);
    for (const double distance : distances) farthest = std::max(farthest, std::abs(distance));
    if (farthest * scale_ >= 1) fit(farthest);

    double squares = 0, cubes = 0, fourths = 0;
    for (const double distance : distances) {
        const double scaled = distance * scale_, square = scaled * scaled;
        squares += square;
        cubes += square * scaled;
        fourths += square * square;
    }
    const wide_number shift = wide_number::difference(block.centre, first_) * scale_;
    const wide_number sum = block.sum * scale_, all_shifts = shift * count;
    powers_[0] += sum + all_shifts;
    powers_[1] += squares + shift * (2 * sum + all_shifts);
    powers_[2] += cubes + shift * (wide_number(3) * squares + shift * (3 * sum + all_shifts));
    powers_[3] += fourths + shift * (4 * cubes + shift * (wide_number(6) * squares + shift * (4 * sum + all_shifts)));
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
