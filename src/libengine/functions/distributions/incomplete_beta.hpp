// The incomplete beta function. Boost's is slow to compile, and so has a file to itself.
#pragma once

#include "functions/distributions/incomplete_steps.hpp"
#include "functions/traced_number.hpp"

namespace filldown {

enum class tail : bool { lower, upper };

/// A point of [0, 1] with its distance from 1, so that neither end loses digits.
template <class Number>
struct split {
    Number below, above;

    split mirrored() const { return {above, below}; }
    split<double> known() const { return {numeric::known(below), numeric::known(above)}; }
};
using split_unit = split<double>;

/// The point whose distances from 0 and from 1 are in this ratio, which may be infinite.
template <class Number>
split<Number> with_odds(Number odds) {
    return {numeric::pick(numeric::is_finite(odds), odds / (1 + odds), Number(1)), 1 / (1 + odds)};
}

/// On the host, for any positive shapes.
struct extreme_beta {
    double alpha, beta;

    double density(split_unit point) const;
    double area(tail side, split_unit point) const;
    split_unit quantile(tail side, double area) const;

private:
    bool is_large_at(split_unit point) const;
};

/// The beta distribution, for positive shapes.
template <class Number>
struct beta_of {
    Number alpha, beta;

    Number density(split<Number> point) const {
        const Number found = numeric::lane_call(ops::beta_density, alpha, beta, point.below, point.above);
        return numeric::is_finite(found) ? found : extreme().density(point.known());
    }
    Number area(tail side, split<Number> point) const {
        if (side == tail::upper) return beta_of{beta, alpha}.area(tail::lower, point.mirrored());
        const Number found = numeric::lane_call(ops::beta_area_below, alpha, beta, point.below, point.above);
        return numeric::is_finite(found) ? found : extreme().area(side, point.known());
    }
    split<Number> quantile(tail side, Number area) const {
        using numeric::pick;
        // It is found from the tail that is smaller.
        const auto is_lower = side == tail::lower ? area <= 0.5 : area > 0.5;
        const Number odds = numeric::lane_call(ops::beta_odds, pick(is_lower, alpha, beta), pick(is_lower, beta, alpha),
                                               numeric::min(area, 1 - area));
        if (numeric::is_finite(odds)) {
            const split<Number> point = with_odds(odds);
            return {pick(is_lower, point.below, point.above), pick(is_lower, point.above, point.below)};
        }
        const split_unit point = extreme().quantile(side, numeric::known(area));
        return {point.below, point.above};
    }

private:
    extreme_beta extreme() const { return {numeric::known(alpha), numeric::known(beta)}; }
};
using beta_shape = beta_of<double>;

}  // namespace filldown
