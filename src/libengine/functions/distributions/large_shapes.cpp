#include "functions/distributions/large_shapes.hpp"

#include "functions/maths/special_functions.hpp"

#include <array>
#include <boost/math/special_functions/log1p.hpp>
#include <boost/math/tools/fraction.hpp>
#include <cmath>
#include <numbers>

namespace filldown {
namespace {

/// Powers of 1 / shape, and of eta. Where eta is above 1.3, everything has underflowed.
constexpr std::size_t temme_orders = 5, temme_powers = 38;
constexpr double underflowing_exponent = -750;

/// Of Temme's uniform expansion: DLMF 8.12.12 and 8.12.13. Each order uses up two of the powers of the one before.
constexpr auto temme_coefficients = [] {
    constexpr std::size_t count = temme_powers + 2 * temme_orders;
    // x / shape - 1 as a series in eta.
    std::array<double, count + 2> alpha = {0, 1};
    for (std::size_t n = 2; n < alpha.size(); ++n) {
        alpha[n] = alpha[n - 1];
        for (std::size_t j = 2; j < n; ++j) alpha[n] -= static_cast<double>(j) * alpha[j] * alpha[n + 1 - j];
        alpha[n] /= static_cast<double>(n + 1);
    }
    std::array<std::array<double, count>, temme_orders> d{};
    d[0][0] = -1.0 / 3;
    for (std::size_t n = 1; n < count; ++n) d[0][n] = static_cast<double>(n + 2) * alpha[n + 2];
    for (std::size_t k = 1; k < temme_orders; ++k) {
        for (std::size_t n = 0; n + 2 * k < count; ++n)
            d[k][n] = static_cast<double>(n + 2) * d[k - 1][n + 2] - d[k - 1][1] * d[0][n];
    }
    return d;
}();

/// The logarithm of (1 + excess / shape)^shape / e^excess, which is 0 at the mean and falls on either side.
double fall_from_mean(double shape, double excess) {
    return excess > -shape ? shape * boost::math::log1pmx(excess / shape, quietly()) : -HUGE_VAL;
}

/// What Stirling's formula lacks of the logarithm of the gamma function.
double stirling_remainder(double shape) { return (1 - 1 / (30 * shape * shape)) / (12 * shape); }

/// The terms of Didonato and Morris's continued fraction for the lower tail of the beta distribution.
struct beta_fraction {
    using result_type = std::pair<double, double>;

    double a, b, x, shortfall;
    double m = -1;

    result_type operator()() {
        ++m;
        const double inner = m * (b - m) * x / (a + 2 * m - 1);
        return {inner * (a + m - 1) * (a + b + m - 1) * x / (a + 2 * m - 1),
                m + inner + (a + m) * (shortfall + 1 + m * (2 - x)) / (a + 2 * m + 1)};
    }
};

}  // namespace

double large_gamma::density() const {
    const double fall = fall_from_mean(shape_, x_ - shape_);
    if (fall < underflowing_exponent) return 0;
    return std::exp(fall - stirling_remainder(shape_)) * std::sqrt(shape_ / (2 * std::numbers::pi)) / x_;
}

double large_gamma::area(bool is_above) const {
    const double side = is_above ? 1 : -1, fall = fall_from_mean(shape_, x_ - shape_);
    const double eta = std::copysign(std::sqrt(-2 * fall / shape_), x_ - shape_);
    if (fall < underflowing_exponent) return side * eta > 0 ? 0 : 1;
    double series = 0;
    for (std::size_t order = temme_orders; order-- > 0;) {
        double term = 0;
        for (std::size_t power = temme_powers; power-- > 0;) term = term * eta + temme_coefficients[order][power];
        series = series / shape_ + term;
    }
    const double of_normal = std::erfc(std::copysign(std::sqrt(-fall), side * eta)) / 2;
    return of_normal + side * series * std::exp(fall) / std::sqrt(2 * std::numbers::pi * shape_);
}

large_beta::large_beta(double alpha, double beta, double x) : alpha_(alpha), beta_(beta), x_(x) {
    const double sum = alpha + beta, lost = std::max(alpha, beta) - sum + std::min(alpha, beta);
    excess_ = std::fma(x, sum, -alpha) + x * lost;
}

double large_beta::powers() const {
    const double sum = alpha_ + beta_, fall = fall_from_mean(alpha_, excess_) + fall_from_mean(beta_, -excess_);
    const double remainders = stirling_remainder(sum) - stirling_remainder(alpha_) - stirling_remainder(beta_);
    return std::exp(fall + remainders) * std::sqrt(alpha_ / sum * beta_ / (2 * std::numbers::pi));
}

double large_beta::area(bool is_above) const {
    const bool is_above_mean = excess_ > 0;
    beta_fraction terms =
        is_above_mean ? beta_fraction{beta_, alpha_, 1 - x_, excess_} : beta_fraction{alpha_, beta_, x_, -excess_};
    const double nearer_tail = powers() / boost::math::tools::continued_fraction_b(terms, 0x1p-52);
    return is_above == is_above_mean ? nearer_tail : 1 - nearer_tail;
}

}  // namespace filldown
