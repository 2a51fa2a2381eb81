// Visits, collects and sorts the numbers of a call.
#include "functions/numbers.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>

#include "functions/ranges/derived.hpp"

namespace filldown {
namespace {

/// Below this, setting up vqsort costs more than it saves.
constexpr std::size_t least_vector_sort = 24;

struct sorted_list : number_list {
    sorted_list(context& here, std::span<const operand> arguments) : number_list(collect_numbers(here, arguments)) {
        if (numbers.size() < least_vector_sort) {
            std::ranges::sort(numbers);
        } else {
            hwy::Sorter()(numbers.data(), numbers.size(), hwy::SortAscending());
        }
    }

    std::size_t bytes_held() const { return numbers.capacity() * sizeof(double); }
};

}  // namespace

void visit_cells(context& here, std::span<const operand> arguments, function_ref<cell(cell)> coerce,
                 cell_visitor visit) {
    bool wants_more = true;
    const auto visit_grid = [&](const grid& cells) {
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
    number_list list;
    list.error = visit_numbers(here, arguments, [&](double number) { list.numbers.push_back(number); });
    return list;
}

std::shared_ptr<const number_list> sorted_numbers(context& here, std::span<const operand> arguments) {
    const auto sort = [&] { return sorted_list(here, arguments); };
    const auto kept = recall<sorted_list>(here, arguments, derived::sorted_numbers, sort);
    return kept != nullptr ? kept : std::make_shared<const sorted_list>(sort());
}

}  // namespace filldown
