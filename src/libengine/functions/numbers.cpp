// Visits, collects and sorts the numbers of a call.
#include "functions/numbers.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>

#include "functions/ranges/range_indexes.hpp"

namespace filldown {
namespace {

/// Below this, setting up vqsort costs more than it saves.
constexpr std::size_t least_vector_sort = 24;

}  // namespace

void visit_cells(context& here, std::span<const operand> arguments, function_ref<cell(cell)> coerce,
                 cell_visitor visit) {
    bool wants_more = true;
    const auto visit_grid = [&](const grid& cells) {
        if (here.blocked) return wants_more = false;
        cells.scan([&](std::span<const cell> stretch, std::size_t /*first*/) { return wants_more = visit(stretch); });
        return wants_more;
    };
    for (const operand& given : arguments) {
        if (given.is_reference() || given.as_matrix() != nullptr) {
            here.read_each(given, visit_grid);
        } else {
            const cell direct = coerce(here.read_single(given));
            wants_more = visit({&direct, 1});
        }
        if (!wants_more) return;
    }
}

cell visit_numbers(context& here, std::span<const operand> arguments, function_ref<void(double)> visit) {
    cell error;
    const auto visit_stretch = [&](std::span<const cell> stretch) {
        for (const cell each : stretch) {
            if (each.is_number()) visit(each.number());
            if (!each.is_error()) continue;
            error = each;
            return false;
        }
        return true;
    };
    visit_cells(
        here, arguments, [&](cell direct) { return here.to_number(direct); }, visit_stretch);
    return error;
}

number_list collect_numbers(context& here, std::span<const operand> arguments) {
    constexpr std::size_t usual_numbers = 32;
    number_list list;
    list.numbers.reserve(usual_numbers);
    list.error = visit_numbers(here, arguments, [&](double number) { list.numbers.push_back(number); });
    return list;
}

void sort_numbers(std::span<double> numbers) {
    if (numbers.size() >= least_vector_sort) return hwy::Sorter()(numbers.data(), numbers.size(), hwy::SortAscending());
    // To count what goes before each takes more comparisons than a sort, but no branch that is hard to predict.
    std::array<double, least_vector_sort> given;
    std::ranges::copy(numbers, given.begin());
    std::array<std::uint8_t, least_vector_sort> equals_placed{};
    for (const double number : std::span(given).first(numbers.size())) {
        std::size_t rank = 0;
        for (const double other : std::span(given).first(numbers.size())) rank += other < number ? 1 : 0;
        numbers[rank + equals_placed[rank]++] = number;
    }
}

sorted_numbers::sorted_numbers(context& here, std::span<const operand> arguments)
    : index_(sorted_cells::of(here, sole_range(here, arguments), key_rule::lookup, 2)) {
    if (index_ != nullptr) {
        numbers = index_->keys.elements<double>().first(index_->number_count);
        error = index_->first_error;
        return;
    }
    error = visit_numbers(here, arguments, [&](double number) { own_.push_back(number); });
    sort_numbers(own_);
    numbers = own_;
}

}  // namespace filldown
