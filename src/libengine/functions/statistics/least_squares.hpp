// Fits a linear model by QR decomposition.
#pragma once

#include "functions/arrays/number_table.hpp"

namespace filldown {

/// As in Excel, a variable that the others explain is dropped: its slope and its error are 0.
class least_squares {
public:
    /// `variables` has a row for each variable, with a number for each of `observed`.
    least_squares(number_table variables, std::vector<double> observed, bool has_intercept);

    std::vector<double> slopes;
    double intercept = 0;
    double explained_squares = 0, residual_squares = 0;
    std::size_t freedom = 0;  ///< Of the residuals.

    std::size_t rank() const { return kept_.size(); }
    /// The variance of a weighted sum of the slopes, as a multiple of the residuals' variance.
    double variance_factor(std::span<const double> weights) const;
    double intercept_variance_factor() const;

private:
    void decompose(std::vector<double>& observed, std::span<const double> scales, std::size_t most_kept);

    /// Once decomposed, the row of each kept variable begins with its column of R.
    number_table variables_;
    std::vector<double> means_;
    std::vector<std::size_t> kept_;
};

}  // namespace filldown
