// What a bond's remaining payments are worth at a yield, and the yield at which they are worth a price.
#include "functions/financial/schedule-inl.hpp"
#include "lanes/maths-inl.hpp"

FILLDOWN_LANES_BEGIN

/// For payments of 1 at the ends of `length` periods.
struct discounted_run {
    real length, last, sum;
    real timed_sum;  ///< With each payment weighted by its period.

    discounted_run then(const discounted_run& next) const {
        return {length + next.length, last * next.last, sum + last * next.sum,
                timed_sum + last * (next.timed_sum + length * next.sum)};
    }
};

/// By doubling, which is as quick as the closed form and does not cancel when the yield is near zero.
inline discounted_run discount_run(real factor, real periods) {
    constexpr int most_doublings = 16;
    discounted_run run{0, 1, 0, 0};
    discounted_run block{1, factor, factor, factor};
    const auto step = [&] {
        const real taken = one_if(is_odd(periods));
        run = run.then({block.length * taken, select(taken == 0, real(1), block.last), block.sum * taken,
                        block.timed_sum * taken});
        block = block.then(block);
        periods = floor(periods * 0.5);
    };
    repeat_while(
        most_doublings, [&] { return periods >= 1; }, step, periods, run.length, run.last, run.sum, run.timed_sum,
        block.length, block.last, block.sum, block.timed_sum);
    return run;
}

/// Times are in coupon periods, and amounts are for 100 of face value.
struct bond {
    real frequency;
    real wait;  ///< Until the next payment.
    real next_coupon, coupon, later_coupons, redemption;
    real accrued;

    struct valuation {
        real at_next_payment;
        real duration;  ///< From the settlement.
    };

    valuation valued(real factor) const {
        const discounted_run run = discount_run(factor, later_coupons);
        const real value = next_coupon + coupon * run.sum + redemption * run.last;
        return {value, wait + (coupon * run.timed_sum + redemption * run.last * later_coupons) / value};
    }

    real growth(real yield) const { return 1 + yield / frequency; }

    real compound_price(real yield) const {
        return valued(1 / growth(yield)).at_next_payment / pow(growth(yield), wait) - accrued;
    }

    /// The log of the value is convex in the log of the growth, so Newton's method converges from anywhere.
    real compound_yield(real price) const {
        constexpr int most_steps = 64;
        real force = 0;
        real change = 1;
        const auto is_moving = [&] { return abs(change) > 1e-10; };
        const auto step = [&] {
            const valuation now = valued(exp(-force));
            change = (log(now.at_next_payment / (price + accrued)) - force * wait) / now.duration;
            force += change;
        };
        repeat_while(most_steps, is_moving, step, force, change);
        return require(!is_moving(), expm1(force) * frequency);
    }

    // A last payment is discounted at simple interest.
    real simple_price(real yield) const {
        return (redemption + next_coupon) / (1 + wait * yield / frequency) - accrued;
    }
    real simple_yield(real price) const {
        return ((redemption + next_coupon) / (price + accrued) - 1) * frequency / wait;
    }
};

FILLDOWN_LANES_END
