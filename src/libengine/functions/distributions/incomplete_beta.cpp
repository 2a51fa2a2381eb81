#include "functions/distributions/incomplete_beta.hpp"

#include "functions/maths/special_functions.hpp"

#include <boost/math/special_functions/beta.hpp>
#include <optional>
#include <utility>

namespace filldown {
namespace {

/// For the shapes of small samples, a plain continued fraction is several times as fast as Boost's choice of series.
bool is_small(double shape) { return shape >= 0.5 && shape <= 20; }

/// The area below a point that is left of the distribution's middle; nothing if it is too near 0.
std::optional<double> left_area(double alpha, double beta, split_unit point) {
    const double powers = std::pow(point.below, alpha) * std::pow(point.above, beta);
    if (!std::isnormal(powers)) return std::nullopt;
    // DLMF 8.17.22, by its convergents: with these shapes they cannot overflow.
    double top = 1, bottom = 1, last_top = 0, last_bottom = 1;
    const auto extend = [&](double term) {
        last_top = std::exchange(top, top + term * last_top);
        last_bottom = std::exchange(bottom, bottom + term * last_bottom);
    };
    const auto has_settled = [&] {
        return std::abs(top * last_bottom - last_top * bottom) <= 0x1p-51 * std::abs(top * last_bottom);
    };
    for (int step = 0; step < 100 && !has_settled(); ++step) {
        const double m = step, even = alpha + 2 * m;
        extend(-(alpha + m) * (alpha + beta + m) * point.below / (even * (even + 1)));
        extend((m + 1) * (beta - m - 1) * point.below / ((even + 1) * (even + 2)));
    }
    return powers * top / (bottom * alpha * boost::math::beta(alpha, beta, quietly()));
}

std::optional<double> small_area(beta_shape shape, tail side, split_unit point) {
    if (!is_small(shape.alpha) || !is_small(shape.beta)) return std::nullopt;
    const bool is_left = point.below * (shape.alpha + shape.beta + 2) < shape.alpha + 1;
    const std::optional<double> near = is_left ? left_area(shape.alpha, shape.beta, point)
                                               : left_area(shape.beta, shape.alpha, {point.above, point.below});
    return near && is_left != (side == tail::lower) ? 1 - *near : near;
}

}  // namespace

double beta_shape::density(split_unit point) const {
    if (point.above < point.below) return beta_shape{beta, alpha}.density({point.above, point.below});
    return boost::math::ibeta_derivative(alpha, beta, point.below, quietly());
}

double beta_shape::area(tail side, split_unit point) const {
    if (point.above < point.below) {
        return beta_shape{beta, alpha}.area(side == tail::lower ? tail::upper : tail::lower,
                                            {point.above, point.below});
    }
    if (!is_probability(point.below)) return outside_domain;
    if (const std::optional<double> found = small_area(*this, side, point)) return *found;
    return side == tail::lower ? boost::math::ibeta(alpha, beta, point.below, quietly())
                               : boost::math::ibetac(alpha, beta, point.below, quietly());
}

split_unit beta_shape::quantile(tail side, double area) const {
    split_unit point{outside_domain, outside_domain};
    point.below = unless_it_fails([&] {
        return side == tail::lower ? boost::math::ibeta_inv(alpha, beta, area, &point.above, quietly())
                                   : boost::math::ibetac_inv(alpha, beta, area, &point.above, quietly());
    });
    return point;
}

}  // namespace filldown
