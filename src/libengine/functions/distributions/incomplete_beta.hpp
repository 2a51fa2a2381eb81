// The incomplete beta function, which is slow to compile and so has a file to itself.
#pragma once

namespace filldown {

enum class tail : bool { lower, upper };

/// A point of [0, 1] with its distance from 1, so that neither end loses digits.
struct split_unit {
    double below, above;
};

/// The beta distribution, for positive shapes.
struct beta_shape {
    double alpha, beta;

    double density(split_unit point) const;
    double area(tail side, split_unit point) const;
    split_unit quantile(tail side, double area) const;
};

}  // namespace filldown
