// Collects pairs of numbers, and measures lists.
#include "functions/statistics/samples.hpp"

#include <algorithm>

#include "functions/interpreter.hpp"

namespace filldown {
namespace {

struct placed_numbers {
    std::vector<std::size_t> places;
    std::vector<double> numbers;
    cell error;

    explicit placed_numbers(const grid& cells) {
        cells.scan([&](std::span<const cell> stretch, std::size_t place) {
            for (const cell each : stretch) {
                if (each.is_error()) {
                    error = each;
                    return false;
                }
                if (each.is_number()) {
                    places.push_back(place);
                    numbers.push_back(each.number());
                }
                ++place;
            }
            return true;
        });
    }
};

}  // namespace

moments::moments(std::span<const double> numbers) : count(static_cast<double>(numbers.size())) {
    if (numbers.empty()) return;
    const bool is_constant = std::ranges::adjacent_find(numbers, std::not_equal_to()) == numbers.end();
    mean = is_constant ? numbers.front() : mean_of(numbers);
    squares = sum_over(numbers, [&](double number) { return (number - mean) * (number - mean); });
}

number_pairs collect_pairs(const grid& first, const grid& second) {
    for (const grid* cells : {&first, &second}) {
        if (cells->size() == 1 && (*cells)[0].is_error()) return {.error = (*cells)[0]};
    }
    if (first.size() != second.size()) return {.error = error_code::na};
    placed_numbers left(first), right(second);
    if (left.error.is_error() || right.error.is_error())
        return {.error = left.error.is_error() ? left.error : right.error};
    if (left.places == right.places) return {std::move(left.numbers), std::move(right.numbers)};
    number_pairs pairs;
    for (std::size_t index = 0, other = 0; index < left.places.size(); ++index) {
        while (other < right.places.size() && right.places[other] < left.places[index]) ++other;
        if (other == right.places.size() || right.places[other] != left.places[index]) continue;
        pairs.first.push_back(left.numbers[index]);
        pairs.second.push_back(right.numbers[other]);
    }
    return pairs;
}

cell call_with(context& here, std::string_view name, std::initializer_list<operand> arguments) {
    return here.read_single(apply(here, function_named(name), arguments));
}

}  // namespace filldown
