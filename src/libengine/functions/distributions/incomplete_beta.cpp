#include "functions/distributions/incomplete_beta.hpp"

#include "functions/maths/special_functions.hpp"

#include <boost/math/special_functions/beta.hpp>

#include "functions/distributions/large_shapes.hpp"

namespace filldown {

bool extreme_beta::is_large_at(split_unit point) const {
    return std::min(alpha, beta) >= least_large_shape && is_uncertain(point.below);
}

double extreme_beta::density(split_unit point) const {
    if (point.above < point.below) return extreme_beta{beta, alpha}.density(point.mirrored());
    if (is_large_at(point)) return large_beta(alpha, beta, point.below).density();
    return boost::math::ibeta_derivative(alpha, beta, point.below, quietly());
}

double extreme_beta::area(tail side, split_unit point) const {
    if (point.above < point.below) {
        return extreme_beta{beta, alpha}.area(side == tail::lower ? tail::upper : tail::lower, point.mirrored());
    }
    if (!is_probability(point.below)) return outside_domain;
    if (is_large_at(point)) return large_beta(alpha, beta, point.below).area(side == tail::upper);
    return side == tail::lower ? boost::math::ibeta(alpha, beta, point.below, quietly())
                               : boost::math::ibetac(alpha, beta, point.below, quietly());
}

split_unit extreme_beta::quantile(tail side, double area) const {
    split_unit point{outside_domain, outside_domain};
    point.below = unless_it_fails([&] {
        return side == tail::lower ? boost::math::ibeta_inv(alpha, beta, area, &point.above, quietly())
                                   : boost::math::ibetac_inv(alpha, beta, area, &point.above, quietly());
    });
    if (!is_large_at(point)) return point;
    const bool is_mirrored = point.above < point.below;
    const double nearer = std::min(point.below, point.above);
    const double x = polished(is_mirrored ? large_beta(beta, alpha, nearer) : large_beta(alpha, beta, nearer), nearer,
                              area, (side == tail::upper) != is_mirrored);
    return is_mirrored ? split_unit{1 - x, x} : split_unit{x, 1 - x};
}

}  // namespace filldown
