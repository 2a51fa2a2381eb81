// Householder reflections over centred variables.
#include "functions/statistics/least_squares.hpp"

#include <cmath>

#include "functions/statistics/samples.hpp"

namespace filldown {
namespace {

/// What is left of a variable, as a share of its size, when all of that is rounding error.
constexpr double negligible = 0x1p-46;

double dot(std::span<const double> left, std::span<const double> right) {
    return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

/// Returns the mean that it takes away.
double centre(std::span<double> numbers) {
    const double mean = moments(numbers).mean;
    for (double& number : numbers) number -= mean;
    return mean;
}

}  // namespace

least_squares::least_squares(number_table variables, std::vector<double> observed, bool has_intercept)
    : slopes(variables.rows), variables_(std::move(variables)), means_(variables_.rows) {
    std::vector<double> scales(variables_.rows);
    for (std::size_t variable = 0; variable < variables_.rows; ++variable) {
        scales[variable] = std::sqrt(dot(variables_.row(variable), variables_.row(variable)));
        if (has_intercept) means_[variable] = centre(variables_.row(variable));
    }
    const double observed_mean = has_intercept ? centre(observed) : 0;
    const std::size_t degrees = observed.size() - (has_intercept ? 1 : 0);
    decompose(observed, scales, degrees);
    freedom = degrees - rank();

    const std::span<double> explained = std::span(observed).first(rank()),
                            residual = std::span(observed).subspan(rank());
    explained_squares = dot(explained, explained);
    residual_squares = freedom > 0 ? dot(residual, residual) : 0;
    for (std::size_t step = rank(); step-- > 0;) {
        const std::span<const double> column = variables_.row(kept_[step]);
        slopes[kept_[step]] = explained[step] / column[step];
        add_multiple(explained.first(step), -slopes[kept_[step]], column);
    }
    intercept = observed_mean - dot(slopes, means_);
}

void least_squares::decompose(std::vector<double>& observed, std::span<const double> scales, std::size_t most_kept) {
    for (std::size_t variable = 0; variable < variables_.rows && rank() < most_kept; ++variable) {
        const std::span<double> normal = variables_.row(variable).subspan(rank());
        const double length = std::copysign(std::sqrt(dot(normal, normal)), normal[0]);
        if (std::abs(length) <= negligible * scales[variable]) continue;
        normal[0] += length;
        const auto reflect = [&](std::span<double> numbers) {
            const std::span<double> tail = numbers.subspan(rank());
            add_multiple(tail, -dot(normal, tail) / (length * normal[0]), normal);
        };
        for (std::size_t later = variable + 1; later < variables_.rows; ++later) reflect(variables_.row(later));
        reflect(observed);
        normal[0] = -length;
        kept_.push_back(variable);
    }
}

double least_squares::variance_factor(std::span<const double> weights) const {
    std::vector<double> solved;
    for (const std::size_t variable : kept_) {
        const std::span<const double> column = variables_.row(variable);
        solved.push_back((weights[variable] - dot(solved, column)) / column[solved.size()]);
    }
    return dot(solved, solved);
}

double least_squares::intercept_variance_factor() const {
    return 1 / static_cast<double>(variables_.columns) + variance_factor(means_);
}

}  // namespace filldown
