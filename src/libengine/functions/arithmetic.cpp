// The arithmetic operators. "^" stands with POWER.
#define FILLDOWN_LANE_SOURCE "functions/arithmetic.cpp"
#include "lanes/each_lane.hpp"

#include "lanes/folds-inl.hpp"
#include "lanes/shortcut-inl.hpp"

FILLDOWN_LANES_BEGIN
namespace {

real add(real left, real right) { return left + right; }
real subtract(real left, real right) { return left - right; }
real multiply(real left, real right) { return left * right; }
word divide(real left, real right) { return fail_if(right == 0, error_code::div0, left / right); }
real negate(real operand) { return 0 - operand; }
real percent(real operand) { return operand / 100; }

/// A formula's last sum is 0 if it all but cancels: 0.5-0.4-0.1.
real final_add(real left, real right) {
    const real sum = left + right;
    return select(has_cancelled(sum, left), real(0), sum);
}

real final_subtract(real left, real right) { return final_add(left, -right); }

// Adding 0 turns -0 into 0, as the wrapper would. It is too common a result to give a block up for.
real product(real left, real right) { return left * right + 0; }
real quotient(real left, real right) { return left / right + 0; }

constexpr function rows[] = {
    binary_operator<add>("+"),
    binary_operator<subtract>("-"),
    binary_operator<final_add>("final +"),
    binary_operator<final_subtract>("final -"),
    binary_operator<multiply, product>("*"),
    binary_operator<divide, quotient>("/"),
    with_shortcut<negate>(lane<negate>("negate", "operand", "").with(trait::internal)),
    lane<percent>("%", "operand", "").with(trait::internal),
};
const function_family family("Operators", rows);

}  // namespace
FILLDOWN_LANES_END
