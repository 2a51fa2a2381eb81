// Pairs up the numbers of two arrays.
#include "functions/statistics/samples.hpp"

#include "functions/arrays/lines.hpp"
#include "functions/interpreter.hpp"

namespace filldown {

void visit_pairs(const grid& first, const grid& second, error_pair& errors, function_ref<void(double, double)> visit) {
    if (!errors.left.is_error()) errors.left = first_error(first);
    if (!errors.right.is_error()) errors.right = first_error(second);
    if (errors.first().is_error()) return;
    const auto visit_if_numbers = [&](cell left, cell right) {
        if (left.is_number() && right.is_number()) visit(left.number(), right.number());
    };
    first.scan([&](std::span<const cell> lefts, std::size_t place) {
        if (second.columns() > 1) {
            for (const cell left : lefts) visit_if_numbers(left, second[place++]);
            return true;
        }
        second.part(place, 0, lefts.size(), 1).scan([&](std::span<const cell> rights, std::size_t index) {
            for (const cell right : rights) visit_if_numbers(lefts[index++], right);
            return true;
        });
        return true;
    });
}

cell failure_to_pair(const grid& first, const grid& second) {
    if (is_lone_error(first)) return first[0];
    if (is_lone_error(second)) return second[0];
    return first.size() == second.size() ? cell() : error_code::na;
}

cell call_with(context& here, std::string_view name, std::initializer_list<operand> arguments) {
    return here.read_single(apply(here, function_named(name), arguments));
}

}  // namespace filldown
