// The gamma and beta distributions of large shapes, to 12 digits or more. Boost's lose a digit each time that the
// shapes grow tenfold, because they round a point's distance from the mean.
#pragma once

namespace filldown {

inline constexpr double least_large_shape = 1000;

class large_gamma {
public:
    large_gamma(double shape, double x) : shape_(shape), x_(x) {}

    double density() const;
    double area(bool is_above) const;

private:
    double shape_, x_;
};

/// Both shapes are large, and the point is at most a half.
class large_beta {
public:
    large_beta(double alpha, double beta, double x);

    double density() const { return powers() / (x_ * (1 - x_)); }
    double area(bool is_above) const;

private:
    /// x^alpha (1 - x)^beta / B(alpha, beta).
    double powers() const;

    double alpha_, beta_, x_;
    double excess_;  ///< x (alpha + beta) - alpha.
};

/// A point that has nearly this area, moved by one step of Newton's method.
double polished(const auto& there, double x, double area, bool is_above) {
    const double density = there.density();
    return density > 0 ? x + (is_above ? 1 : -1) * (there.area(is_above) - area) / density : x;
}

}  // namespace filldown
