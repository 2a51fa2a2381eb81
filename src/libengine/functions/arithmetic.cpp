// The arithmetic operators. "^" stands with POWER.
#define FILLDOWN_LANE_SOURCE "functions/arithmetic.cpp"
#include "lanes/each_lane.hpp"

FILLDOWN_LANES_BEGIN
namespace {

real add(real left, real right) { return left + right; }
real subtract(real left, real right) { return left - right; }
real multiply(real left, real right) { return left * right; }
word divide(real left, real right) { return fail_if(right == 0, error_code::div0, left / right); }
real negate(real operand) { return -operand; }
real percent(real operand) { return operand / 100; }

/// A formula's last sum is 0 if it cancels all but the last three bits of its operands: 0.5-0.4-0.1.
real final_add(real left, real right) {
    const real sum = left + right;
    const real leading_bit = real_from_bits(bits_of(left) & cell_bits::exponent);
    return select(abs(sum) < leading_bit * 0x1p-49, real(0), sum);
}

real final_subtract(real left, real right) { return final_add(left, -right); }

constexpr function rows[] = {
    lane<add>("+", "left, right", "").with(trait::internal),
    lane<subtract>("-", "left, right", "").with(trait::internal),
    lane<final_add>("final +", "left, right", "").with(trait::internal),
    lane<final_subtract>("final -", "left, right", "").with(trait::internal),
    lane<multiply>("*", "left, right", "").with(trait::internal),
    lane<divide>("/", "left, right", "").with(trait::internal),
    lane<negate>("negate", "operand", "").with(trait::internal),
    lane<percent>("%", "operand", "").with(trait::internal),
};
const function_family family("Operators", rows);

}  // namespace
FILLDOWN_LANES_END
