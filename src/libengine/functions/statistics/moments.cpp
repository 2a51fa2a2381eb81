// Adds up powers, and moves them to the mean.
#include "functions/statistics/moments.hpp"

namespace filldown {

template <class Number>
centred<Number>::centred(std::span<const double> numbers) : count(numbers.size()), first(numbers[0]) {
    Number total = 0;
    for (const Number number : numbers) total += number - first;
    centre = first + total / static_cast<double>(count);
    for (std::size_t index = 0; index < count; ++index) sum += distances[index] = numbers[index] - centre;
}

template <class Number>
basic_moments<Number>::basic_moments(std::span<const double> numbers) {
    for (std::size_t done = 0; done < numbers.size(); done += numbers_per_block)
        add(centred<Number>(numbers.subspan(done, std::min(numbers_per_block, numbers.size() - done))));
}

template <class Number>
[[gnu::flatten]] void basic_moments<Number>::add(const centred<Number>& block) {
    if (count_ == 0) first_ = block.first;
    count_ += static_cast<double>(block.count);
    wide<Number> squares = products_with(*this, block, block);
    if (scale_ == 1 && !(squares.rounded() < 0x1p800)) {
        scale_ = 0x1p-600;
        sum_ = sum_ * scale_;
        squares_ = squares_ * scale_ * scale_;
        squares = products_with(*this, block, block);
    }
    sum_ += shift_of(block) * static_cast<double>(block.count) + block.sum * scale_;
    squares_ += squares;
}

template <class Number>
wide<Number> basic_moments<Number>::shift_of(const centred<Number>& block) const {
    return wide<Number>::difference(block.centre * scale_, first_ * scale_);
}

template <class Number>
[[gnu::flatten]] wide<Number> basic_moments<Number>::products_with(const basic_moments& other,
                                                                   const centred<Number>& own,
                                                                   const centred<Number>& others) const {
    Number within = 0;
    for (std::size_t index = 0; index < own.count; ++index)
        within += own.distances[index] * scale_ * (others.distances[index] * other.scale_);
    const wide<Number> other_shift = other.shift_of(others);
    return within + other_shift * (own.sum * scale_) +
           shift_of(own) * (other_shift * static_cast<double>(own.count) + others.sum * other.scale_);
}

template <class Number>
[[gnu::flatten]] wide<Number> basic_moments<Number>::add_exactly(Number number) {
    if (count_++ == 0) first_ = number;
    const wide<Number> distance = wide<Number>::difference(number, first_);
    sum_ += distance;
    squares_ += distance * distance;
    return distance;
}

template <class Number>
[[gnu::flatten]] wide<Number> basic_moments<Number>::scatter_with(const basic_moments& other,
                                                                  wide<Number> products) const {
    return count_ > 0 ? products - sum_ * other.sum_ / count_ : wide<Number>();
}

template struct centred<double>;
template struct centred<traced_number>;
template class basic_moments<double>;
template class basic_moments<traced_number>;

template <class Number>
void higher_moments<Number>::shrink() {
    constexpr double change = 0x1p-100;
    for (std::size_t order = 0; order < powers_.size() && count_ > 0; ++order) {
        for (wide<Number>& power : std::span(powers_).subspan(order)) power = power * change;
    }
    scale_ *= change;
}

template <class Number>
[[gnu::flatten]] void higher_moments<Number>::add(const centred<Number>& block) {
    if (count_ == 0) first_ = block.first;
    const auto distances = std::span(block.distances).first(block.count);
    Number farthest = numeric::abs(block.centre - first_);
    for (const Number distance : distances) farthest = numeric::max(farthest, numeric::abs(distance));
    while (farthest * scale_ >= 1 && scale_ > 0x1p-950) shrink();
    const auto count = static_cast<double>(block.count);
    count_ += count;

    Number squares = 0, cubes = 0, fourths = 0;
    for (const Number distance : distances) {
        const Number scaled = distance * scale_, square = scaled * scaled;
        squares += square;
        cubes += square * scaled;
        fourths += square * square;
    }
    const wide<Number> shift = wide<Number>::difference(block.centre, first_) * scale_;
    const wide<Number> sum = block.sum * scale_, all_shifts = shift * count;
    powers_[0] += sum + all_shifts;
    powers_[1] += squares + shift * (2 * sum + all_shifts);
    powers_[2] += cubes + shift * (wide<Number>(3) * squares + shift * (3 * sum + all_shifts));
    powers_[3] += fourths + shift * (4 * cubes + shift * (wide<Number>(6) * squares + shift * (4 * sum + all_shifts)));
}

// Nothing is divided before the end, so that small whole numbers stay exact, and a symmetric list has no skew at all.
template <class Number>
central_moments<Number> higher_moments<Number>::central() const {
    const auto& [sum, squares, cubes, fourths] = powers_;
    const wide<Number> n = count_, square = sum * sum;
    const wide<Number> second = n * squares - square;
    const wide<Number> third = n * (n * cubes - 3 * sum * squares) + 2 * square * sum;
    const wide<Number> fourth = n * (n * (n * fourths - 4 * sum * cubes) + 6 * square * squares) - 3 * square * square;
    return {second.rounded(), third.rounded(), fourth.rounded()};
}

template class higher_moments<double>;
template class higher_moments<traced_number>;

}  // namespace filldown
