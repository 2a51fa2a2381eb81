// Fits a linear model to observations that are given one at a time.
#pragma once

#include <vector>

#include "functions/statistics/moments.hpp"

namespace filldown {

/// The sums of the products of each two of some variables.
class cross_products {
public:
    explicit cross_products(std::size_t variables);

    /// A number for each variable.
    void add(std::span<const double> observation);

    std::size_t size() const { return each_.size(); }
    const moments& of(std::size_t variable) const { return each_[variable]; }
    /// About the means, or about zero. `earlier` is at most `later`.
    wide_number scatter(std::size_t later, std::size_t earlier, bool is_centred) const;
    std::size_t bytes_held() const { return products_.size() * sizeof(wide_number); }

private:
    std::vector<moments> each_;
    std::vector<wide_number> distances_, products_;
};

/// As in Excel, a variable that the others explain is dropped: its slope and its error are 0.
class least_squares {
public:
    /// The last variable is the one to explain.
    least_squares(const cross_products& sums, bool has_intercept);

    std::vector<double> slopes;
    double intercept = 0;
    double explained_squares = 0, residual_squares = 0;
    std::size_t freedom = 0;  ///< Of the residuals.

    std::size_t rank() const { return kept_.size(); }
    /// The variance of a weighted sum of the slopes, as a multiple of the residuals' variance.
    double variance_factor(std::span<const double> weights) const;
    double intercept_variance_factor() const { return 1 / count_ + variance_factor(means_); }

private:
    wide_number& at(std::size_t row, std::size_t column) { return table_[row * (slopes.size() + 1) + column]; }
    wide_number at(std::size_t row, std::size_t column) const { return table_[row * (slopes.size() + 1) + column]; }
    void eliminate(std::size_t variable);
    void solve();

    double count_;
    std::vector<wide_number> table_;  ///< Its lower half has the scatter that the earlier variables leave.
    std::vector<double> means_;
    std::vector<std::size_t> kept_;
};

}  // namespace filldown
