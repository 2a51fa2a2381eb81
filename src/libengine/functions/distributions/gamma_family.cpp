// The gamma, chi-squared and Poisson distributions.
#include "functions/maths/special_functions.hpp"

#include <boost/math/special_functions/gamma.hpp>

#include "functions/distributions/incomplete_steps.hpp"
#include "functions/distributions/large_shapes.hpp"
#include "functions/distributions/older_name.hpp"
#include "functions/traced_number.hpp"

namespace filldown {
namespace {

namespace math = boost::math;

double extreme_density(double shape, double x) {
    return shape >= least_large_shape ? large_gamma(shape, x).density() : math::gamma_p_derivative(shape, x, quietly());
}

template <bool IsAbove>
double extreme_area(double shape, double x) {
    if (shape >= least_large_shape) return large_gamma(shape, x).area(IsAbove);
    return IsAbove ? math::gamma_q(shape, x, quietly()) : math::gamma_p(shape, x, quietly());
}

template <bool IsAbove>
double extreme_point(double shape, double area) {
    const double x = IsAbove ? math::gamma_q_inv(shape, area, quietly()) : math::gamma_p_inv(shape, area, quietly());
    return shape >= least_large_shape ? polished(large_gamma(shape, x), x, area, IsAbove) : x;
}

/// The lane function, where that applies.
template <class Number>
Number lanes_or_host(const lane_handle<2>& moderate, double (*extreme)(double, double), Number shape, Number x) {
    const Number found = numeric::lane_call(moderate, shape, x);
    if (numeric::is_finite(found)) return found;
    return unless_it_fails([&] { return extreme(numeric::known(shape), numeric::known(x)); });
}

template <class Number>
Number density_at(Number shape, Number x) {
    return lanes_or_host(ops::gamma_density, extreme_density, shape, x);
}

template <class Number>
Number area_above(Number shape, Number x) {
    return lanes_or_host(ops::gamma_area_above, extreme_area<true>, shape, x);
}

/// It is found from the tail that is smaller.
template <class Number>
Number point_with_area(Number shape, Number area, bool is_above) {
    if (area > 0.5) return point_with_area(shape, 1 - area, !is_above);
    return is_above ? lanes_or_host(ops::gamma_point_above, extreme_point<true>, shape, area)
                    : lanes_or_host(ops::gamma_point_below, extreme_point<false>, shape, area);
}

template <class Number>
Number gamma_at(Number x, Number shape, Number scale, bool cumulative) {
    const Number scaled = x / scale;
    if (x < 0 || !is_shape(shape) || scale <= 0 || !numeric::is_finite(scaled)) return outside_domain;
    return cumulative ? lanes_or_host(ops::gamma_area_below, extreme_area<false>, shape, scaled)
                      : density_at(shape, scaled) / scale;
}

/// Excel's density takes 0 to the power of 0 for an error, though CHISQ.DIST's does not.
template <class Number>
Number gamma_distribution(Number x, Number shape, Number scale, bool cumulative) {
    return x == 0 && shape == 1 && !cumulative ? outside_domain : gamma_at(x, shape, scale, cumulative);
}

template <class Number>
Number gamma_inverse(Number probability, Number shape, Number scale) {
    if (!is_probability(probability) || !is_shape(shape) || scale <= 0) return outside_domain;
    return point_with_area(shape, probability, false) * scale;
}

template <class Number>
Number chi_squared(Number x, Number freedom, bool cumulative) {
    return is_freedom(freedom) ? gamma_at(x, numeric::floor(freedom) / 2, Number(2), cumulative) : outside_domain;
}

template <class Number>
Number chi_squared_right_tail(Number x, Number freedom) {
    return x >= 0 && is_freedom(freedom) ? area_above(numeric::floor(freedom) / 2, x / 2) : outside_domain;
}

template <class Number>
Number chi_squared_inverse(Number probability, Number freedom) {
    return is_freedom(freedom) ? gamma_inverse(probability, numeric::floor(freedom) / 2, Number(2)) : outside_domain;
}

template <class Number>
Number chi_squared_right_inverse(Number probability, Number freedom) {
    if (!is_probability(probability) || !is_freedom(freedom)) return outside_domain;
    return 2 * point_with_area(numeric::floor(freedom) / 2, probability, true);
}

template <class Number>
Number poisson(Number events, Number mean, bool cumulative) {
    if (events < 0 || events > largest_shape || mean < 0) return outside_domain;
    const Number shape = numeric::floor(events) + 1;
    return cumulative ? area_above(shape, mean) : density_at(shape, mean);
}

constexpr function gamma_rows[] = {
    traceable<gamma_distribution<double>, gamma_distribution<traced_number>>("GAMMA.DIST", "x, alpha, beta, cumulative",
                                                                             "The gamma distribution."),
    traceable<gamma_inverse<double>, gamma_inverse<traced_number>>("GAMMA.INV", "probability, alpha, beta",
                                                                   "The inverse of the gamma distribution."),
    traceable<chi_squared<double>, chi_squared<traced_number>>("CHISQ.DIST", "x, deg_freedom, cumulative",
                                                               "The chi-squared distribution."),
    traceable<chi_squared_right_tail<double>, chi_squared_right_tail<traced_number>>(
        "CHISQ.DIST.RT", "x, deg_freedom", "The right tail of the chi-squared distribution.")
        .known_as(ops::chi_squared_tail),
    traceable<chi_squared_inverse<double>, chi_squared_inverse<traced_number>>(
        "CHISQ.INV", "probability, deg_freedom", "The inverse of the chi-squared distribution."),
    traceable<chi_squared_right_inverse<double>, chi_squared_right_inverse<traced_number>>(
        "CHISQ.INV.RT", "probability, deg_freedom", "The inverse of the chi-squared distribution's right tail."),
    traceable<poisson<double>, poisson<traced_number>>("POISSON.DIST", "x, mean, cumulative",
                                                       "The Poisson distribution."),
};
const function_family gamma_family("Statistical", gamma_rows);

constexpr function gamma_older_rows[] = {
    older_name("GAMMADIST", gamma_rows, "GAMMA.DIST"),  older_name("GAMMAINV", gamma_rows, "GAMMA.INV"),
    older_name("CHIDIST", gamma_rows, "CHISQ.DIST.RT"), older_name("CHIINV", gamma_rows, "CHISQ.INV.RT"),
    older_name("POISSON", gamma_rows, "POISSON.DIST"),
};
const function_family gamma_older_family("Compatibility", gamma_older_rows);

}  // namespace
}  // namespace filldown
