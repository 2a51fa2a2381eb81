// LINEST and TREND, and LOGEST and GROWTH, which are the same over logarithms.
#include <cmath>
#include <numeric>

#include "functions/arrays/lines.hpp"
#include "functions/host.hpp"
#include "functions/statistics/least_squares.hpp"
#include "functions/statistics/recall_pair.hpp"

namespace filldown {
namespace {

enum class curve : bool { line, exponential };

template <curve Curve>
double unlogged(double fitted) {
    return Curve == curve::exponential ? std::exp(fitted) : fitted;
}

/// Numbers as a table with a row for each variable. Without an axis for the observations, there is one variable.
number_table variables_in(const grid& cells, std::optional<axis> observations) {
    number_table table(cells);
    if (table.error.is_error() || observations == axis::columns) return table;
    if (observations == axis::rows) return number_table(transposed(cells.to_matrix()));
    table.columns *= std::exchange(table.rows, 1);
    return table;
}

struct known_data {
    number_table ys, xs{0, 0};
    std::optional<axis> observations;  ///< The lines of known_xs that they are, if there are several variables.
    cell error;

    known_data(const grid& known_ys, const std::optional<grid>& known_xs, curve shape) : ys(known_ys), error(ys.error) {
        if (error.is_error()) return;
        if (known_xs) {
            read_variables(*known_xs);
        } else {
            xs = number_table(1, ys.numbers.size());
            std::iota(xs.numbers.begin(), xs.numbers.end(), 1);
        }
        if (shape == curve::line || error.is_error()) return;
        if (std::ranges::min(ys.numbers) <= 0) error = error_code::num;
        for (double& y : ys.numbers) y = std::log(y);
    }

private:
    void read_variables(const grid& cells) {
        const bool is_same_height = cells.rows() == ys.rows, is_same_width = cells.columns() == ys.columns;
        if (is_same_height && !is_same_width && ys.columns == 1) observations = axis::rows;
        if (is_same_width && !is_same_height && ys.rows == 1) observations = axis::columns;
        xs = variables_in(cells, observations);
        const bool is_matched = observations || (is_same_height && is_same_width);
        error = is_matched || is_lone_error(cells) ? xs.error : error_code::ref;
    }
};

/// The four rows below the coefficients.
void write_statistics(matrix& result, const least_squares& fit, bool has_intercept) {
    const std::size_t count = fit.slopes.size();
    const double variance = fit.freedom > 0 ? fit.residual_squares / static_cast<double>(fit.freedom) : 0;
    std::vector<double> weights(count);
    for (std::size_t variable = 0; variable < count; ++variable) {
        weights[variable] = 1;
        result.at(1, count - 1 - variable) = std::sqrt(variance * fit.variance_factor(weights));
        weights[variable] = 0;
    }
    if (has_intercept) result.at(1, count) = std::sqrt(variance * fit.intercept_variance_factor());
    result.at(2, 0) = variance == 0 ? 1 : fit.explained_squares / (fit.explained_squares + fit.residual_squares);
    result.at(2, 1) = std::sqrt(variance);
    result.at(3, 0) = fit.explained_squares / static_cast<double>(fit.rank()) / variance;
    result.at(3, 1) = fit.freedom;
    result.at(4, 0) = fit.explained_squares;
    result.at(4, 1) = fit.residual_squares;
}

template <curve Curve>
operand estimate(grid known_ys, std::optional<grid> known_xs, std::optional<bool> constant, bool has_statistics) {
    known_data data(known_ys, known_xs, Curve);
    if (data.error.is_error()) return data.error;
    const least_squares fit(std::move(data.xs), std::move(data.ys.numbers), constant.value_or(true));
    matrix result(has_statistics ? 5 : 1, fit.slopes.size() + 1, error_code::na);
    std::transform(fit.slopes.rbegin(), fit.slopes.rend(), result.cells.begin(), unlogged<Curve>);
    result.at(0, fit.slopes.size()) = unlogged<Curve>(fit.intercept);
    if (has_statistics) write_statistics(result, fit, constant.value_or(true));
    return result;
}

/// All that a prediction needs of the known data.
struct fitted_curve {
    std::vector<double> slopes;
    double intercept = 0;
    std::optional<axis> observations;
    cell error;

    fitted_curve(known_data data, bool has_intercept) : observations(data.observations), error(data.error) {
        if (error.is_error()) return;
        const least_squares fit(std::move(data.xs), std::move(data.ys.numbers), has_intercept);
        slopes = fit.slopes;
        intercept = fit.intercept;
    }
    std::size_t bytes_held() const { return slopes.size() * sizeof(double); }
};

template <curve Curve>
operand predict(context& here, grid known_ys, std::optional<grid> known_xs, std::optional<grid> new_xs,
                std::optional<bool> constant) {
    const bool has_intercept = constant.value_or(true);
    const auto data = [&] { return known_data(known_ys, known_xs, Curve); };
    const std::uint64_t options = (Curve == curve::line ? 1 : 0) | (has_intercept ? 2 : 0) | (known_xs ? 4 : 0);
    const auto kept = recall_pair<fitted_curve>(here, known_ys, known_xs.value_or(known_ys), options,
                                                [&] { return fitted_curve(data(), has_intercept); });
    const fitted_curve& fit = *kept;
    if (fit.error.is_error()) return fit.error;
    const number_table points = new_xs ? variables_in(*new_xs, fit.observations) : data().xs;
    if (points.error.is_error()) return points.error;
    if (points.rows != fit.slopes.size()) return error_code::ref;
    const grid shape = new_xs.value_or(known_ys);
    number_table values(fit.observations == axis::columns ? 1 : shape.rows(),
                        fit.observations == axis::rows ? 1 : shape.columns());
    for (std::size_t variable = 0; variable < points.rows; ++variable)
        add_multiple(values.numbers, fit.slopes[variable], points.row(variable));
    for (double& value : values.numbers) value = unlogged<Curve>(value + fit.intercept);
    return values.to_matrix();
}

constexpr std::string_view estimating = "known_ys, [known_xs], [const], [stats=FALSE]";
constexpr std::string_view predicting = "known_ys, [known_xs], [new_xs], [const]";

constexpr function rows[] = {
    host<estimate<curve::line>>("LINEST", estimating, "The coefficients of a least-squares line.").over_arrays(),
    host<estimate<curve::exponential>>("LOGEST", estimating, "The coefficients of a fitted exponential curve.")
        .over_arrays(),
    host<predict<curve::line>>("TREND", predicting, "Points on a least-squares line.").over_arrays(),
    host<predict<curve::exponential>>("GROWTH", predicting, "Points on a fitted exponential curve.").over_arrays(),
};
const function_family family("Statistical", rows);

}  // namespace
}  // namespace filldown
