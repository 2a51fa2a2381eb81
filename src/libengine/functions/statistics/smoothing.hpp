// Exponential smoothing with additive errors, trend and seasons: the AAA model.
#pragma once

#include <span>
#include <vector>

namespace filldown {

inline constexpr std::size_t longest_season = 8760;

/// The period at which the series, less its trend, is most like itself; 0 if there is none.
std::size_t detect_season(std::span<const double> series);

class smoothing_model {
public:
    /// Chooses the weights that forecast one step ahead with the least squared error. The series has at least two
    /// values, and two seasons if `period` is not 0.
    smoothing_model(std::span<const double> series, std::size_t period);

    double alpha = 0.5, beta = 0.1, gamma = 0;  ///< The weights of new evidence on level, trend and season.
    std::vector<double> errors;                 ///< Of each value's forecast from the step before.

    std::size_t period() const { return seasons_.size() > 1 ? seasons_.size() : 0; }
    double mean_squared_error() const;
    /// At a number of steps past the last value, which need not be whole.
    double forecast(double ahead) const;
    double forecast_variance(double ahead) const;

private:
    void smooth(std::span<const double> series);

    double level_ = 0, trend_ = 0;
    std::vector<double> seasons_;
};

}  // namespace filldown
