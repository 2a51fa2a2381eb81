// Fits the AAA model, and finds the length of a season.
#include "functions/statistics/smoothing.hpp"

#include <boost/math/tools/minima.hpp>
#include <cmath>

#include "functions/statistics/moments.hpp"
#include "functions/statistics/samples.hpp"

namespace filldown {
namespace {

constexpr double least_weight = 0.001, greatest_weight = 0.999;
constexpr int search_rounds = 4, search_bits = 12;
/// A period counts as a season from this autocorrelation on.
constexpr double least_likeness = 0.3;

std::vector<double> without_trend(std::span<const double> series) {
    const double mean = moments(series).mean(), count = static_cast<double>(series.size());
    const auto centred = [&](std::size_t index) { return static_cast<double>(index) - (count - 1) / 2; };
    double slope = 0;
    for (std::size_t index = 0; index < series.size(); ++index) slope += centred(index) * (series[index] - mean);
    slope /= count * (count * count - 1) / 12;
    std::vector<double> rest(series.size());
    for (std::size_t index = 0; index < series.size(); ++index)
        rest[index] = series[index] - mean - slope * centred(index);
    return rest;
}

}  // namespace

std::size_t detect_season(std::span<const double> series) {
    series = series.last(std::min(series.size(), 4 * longest_season));
    const std::vector<double> rest = without_trend(series);
    const auto products_at = [&](std::size_t lag) {
        return std::transform_reduce(rest.begin() + static_cast<std::ptrdiff_t>(lag), rest.end(), rest.begin(), 0.0);
    };
    if (products_at(0) <= 1e-20 * moments(series).squares()) return 0;
    std::size_t best = 0;
    double best_products = least_likeness * products_at(0);
    // Neighbours are alike in any smooth series, so a peak counts only after the likeness has once turned negative.
    bool has_turned = false;
    for (std::size_t lag = 1; lag <= std::min(rest.size() / 2, longest_season); ++lag) {
        const double products = products_at(lag);
        has_turned = has_turned || products < 0;
        if (!has_turned || products <= best_products) continue;
        best = lag;
        best_products = products;
    }
    return best;
}

smoothing_model::smoothing_model(std::span<const double> series, std::size_t period)
    : errors(series.size()), seasons_(std::max<std::size_t>(period, 1)) {
    for (int round = 0; round < search_rounds; ++round) {
        for (double* weight : {&alpha, &beta, &gamma}) {
            if (weight == &gamma && period == 0) continue;
            const auto error_with = [&](double tried) {
                *weight = tried;
                smooth(series);
                return mean_squared_error();
            };
            std::uintmax_t most_tries = 50;
            *weight = boost::math::tools::brent_find_minima(error_with, least_weight, greatest_weight, search_bits,
                                                            most_tries)
                          .first;
        }
    }
    smooth(series);
}

void smoothing_model::smooth(std::span<const double> series) {
    // The first trend joins the means of the first season and of the last whole one.
    const std::size_t length = seasons_.size(), last_start = (series.size() / length - 1) * length;
    const double first_mean = mean_of(series.first(length));
    trend_ = (mean_of(series.subspan(last_start, length)) - first_mean) / static_cast<double>(last_start);
    level_ = first_mean - trend_ * static_cast<double>(length + 1) / 2;
    for (std::size_t index = 0; index < length; ++index)
        seasons_[index] = series[index] - level_ - trend_ * static_cast<double>(index + 1);
    for (std::size_t index = 0; index < series.size(); ++index) {
        double& season = seasons_[index % length];
        const double error = errors[index] = series[index] - (level_ + trend_ + season);
        level_ += trend_ + alpha * error;
        trend_ += alpha * beta * error;
        season += (1 - alpha) * gamma * error;
    }
}

double smoothing_model::mean_squared_error() const {
    return std::inner_product(errors.begin(), errors.end(), errors.begin(), 0.0) / static_cast<double>(errors.size());
}

double smoothing_model::forecast(double ahead) const {
    const double place =
        std::fmod(static_cast<double>(errors.size() - 1) + ahead, static_cast<double>(seasons_.size()));
    const auto before = static_cast<std::size_t>(place);
    return level_ + trend_ * ahead +
           std::lerp(seasons_[before], seasons_[(before + 1) % seasons_.size()], place - std::floor(place));
}

double smoothing_model::forecast_variance(double ahead) const {
    // An error j steps back has moved the forecast by alpha + j * on_trend, and by on_season too every whole season.
    const double on_trend = alpha * beta, on_season = (1 - alpha) * gamma,
                 length = static_cast<double>(seasons_.size());
    const double steps = std::max(std::ceil(ahead) - 1, 0.0), seasons = std::floor(steps / length);
    const double of_trend =
        alpha * alpha + alpha * on_trend * (steps + 1) + on_trend * on_trend * (steps + 1) * (2 * steps + 1) / 6;
    const double of_season = on_season * (2 * alpha + on_season + on_trend * length * (seasons + 1));
    return mean_squared_error() * (1 + steps * of_trend + seasons * of_season);
}

}  // namespace filldown
