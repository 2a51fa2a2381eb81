// The comparison operators. Numbers come before text and text before booleans; numbers are compared to 15 digits.
#define FILLDOWN_LANE_SOURCE "functions/comparison.cpp"
#include "functions/lane-inl.hpp"

#include "lanes/decimal-inl.hpp"

FILLDOWN_LANES_BEGIN
namespace {

template <class Lane>
real sign_of_difference(Lane left, Lane right) {
    return select(left < right, real(-1), select(right < left, real(1), real(0)));
}

/// A blank is 0, "" or FALSE, whichever the other operand's type has.
word unblanked(word value, word other) {
    const word zero = select(is_text(other), as_word(empty_text), select(is_boolean(other), as_word(false), word(0)));
    return select(is_blank(value), zero, value);
}

/// Whether rounding to 15 digits cannot change their order. The last test spares the others where 0 is compiled in.
mask is_clear(real left, real right) {
    return (abs(left - right) > abs(left) * 2e-14) | (left == right) | (right == 0);
}

/// For values that are not both numbers. No rounding can change a number's order to the 0 of a blank.
real order_of_others(word given_left, word given_right) {
    const word left = unblanked(given_left, given_right), right = unblanked(given_right, given_left);
    return select(is_number(left) & is_number(right), sign_of_difference(real_from_bits(left), real_from_bits(right)),
                  sign_of_difference(left, right));
}

/// `of_order` gets two numbers that are in the order of the two values. Blanks and texts are too common to count as
/// rare: a column that has some would lose the guard against near ties.
template <class Test>
auto test_order(word left, word right, Test of_order) {
    const real x = real_from_bits(left), y = real_from_bits(right);
    const mask numbers = is_number(left) & is_number(right);
    const auto of_numbers = select_rarely(
        numbers & !is_clear(x, y), [&] { return of_order(round_to_15_digits(x), round_to_15_digits(y)); },
        of_order(x, y));
    return select_lazily(
        !numbers, [&] { return of_order(order_of_others(left, right), real(0)); }, of_numbers);
}

real order(word left, word right) {
    return test_order(left, right, [](real x, real y) { return sign_of_difference(x, y); });
}

using test = mask (*)(real, real);

template <test Test, class Operand>
mask compare(Operand left, Operand right) {
    return test_order(left, right, [](real x, real y) { return Test(x, y); });
}

template <test Test, class Operand>
constexpr function comparison(std::string_view name) {
    return binary_operator<compare<Test, Operand>>(name);
}

constexpr function rows[] = {
    comparison<(operator==), equated>("=").known_as(ops::equal),
    comparison<(operator!=), equated>("<>").known_as(ops::unequal),
    comparison<(operator<), ordered>("<").known_as(ops::less),
    comparison<(operator<=), ordered>("<=").known_as(ops::at_most),
    comparison<(operator>), ordered>(">").known_as(ops::greater),
    comparison<(operator>=), ordered>(">=").known_as(ops::at_least),
    lane<order>("order", "left, right", "").known_as(ops::order).with(trait::internal),
};
const function_family family("Operators", rows);

}  // namespace
FILLDOWN_LANES_END
