// Statistics of paired numbers: correlation, the line of best fit, and sums of squares.
#include <cmath>
#include <mutex>

#include "filldown/range_operations.hpp"
#include "functions/distributions/older_name.hpp"
#include "functions/host.hpp"
#include "functions/ranges/exact_total.hpp"
#include "functions/ranges/moving_measure.hpp"
#include "functions/statistics/moments.hpp"
#include "functions/statistics/samples.hpp"
#include "support/parallel.hpp"

namespace filldown {
namespace {

/// What the statistics need. Sums of products are in `scale` for each factor.
template <class Number>
struct measured_pairs {
    struct list {
        Number mean = 0;
        double scale = 1;
        wide<Number> scatter;  ///< The sum of the squared distances from the mean.
    };

    cell error;
    double count = 0;
    list y, x;
    wide<Number> products;  ///< Of the distances from the means.

    std::size_t bytes_held() const { return 0; }
};

template <class Number>
struct joint_moments {
    basic_moments<Number> y, x;
    wide<Number> distances;  ///< The sum of their products.

    void add(const centred<Number>& ys, const centred<Number>& xs) {
        const double y_scale = y.scale(), x_scale = x.scale();
        y.add(ys);
        x.add(xs);
        if (y.scale() != y_scale) distances = distances * y.scale();
        if (x.scale() != x_scale) distances = distances * x.scale();
        distances += y.products_with(x, ys, xs);
    }
    measured_pairs<Number> measured(cell error) const {
        const auto list = [](const basic_moments<Number>& own) -> typename measured_pairs<Number>::list {
            return {own.count() > 0 ? own.mean() : Number(0), own.scale(), own.scatter()};
        };
        return {error, x.count(), list(y), list(x), y.scatter_with(x, distances)};
    }
};

/// For more than `longest_ordered_window` pairs.
struct exact_pairs final : moving_measure {
    exact_total ys, xs, y_squares, x_squares, products;
    std::size_t count = 0;

    void change(int sign, std::uint64_t /*position*/, cell first, cell second) override {
        if (!first.is_number() || !second.is_number()) return;
        const double y = first.number(), x = second.number();
        ys.add(sign * y);
        xs.add(sign * x);
        y_squares.add_product(sign * y, y);
        x_squares.add_product(sign * x, x);
        products.add_product(sign * y, x);
        count += sign;
    }
    void add(const exact_pairs& more) {
        using self = exact_pairs;
        for (const auto total : {&self::ys, &self::xs, &self::y_squares, &self::x_squares, &self::products})
            (this->*total).add(more.*total);
        count += more.count;
    }
    void add(std::span<const cell> firsts, const cell* seconds) {
        // A range of several columns comes a cell at a time.
        if (firsts.size() == 1) return change(1, 0, firsts[0], seconds[0]);
        std::array<cell, 2048> paired_ys, paired_xs;
        for (std::size_t next = 0; next < firsts.size();) {
            std::size_t pairs = 0;
            for (; next < firsts.size() && pairs < paired_ys.size(); ++next) {
                paired_ys[pairs] = firsts[next];
                paired_xs[pairs] = seconds[next];
                pairs += firsts[next].is_number() && seconds[next].is_number() ? 1 : 0;
            }
            count += ys.add_with_squares({paired_ys.data(), pairs}, y_squares);
            xs.add_with_squares({paired_xs.data(), pairs}, x_squares);
            for (std::size_t index = 0; index < pairs; ++index)
                products.add_product(paired_ys[index].number(), paired_xs[index].number());
        }
    }

    /// Nothing if they are too few.
    std::optional<measured_pairs<double>> measured(cell error) const {
        if (error.is_error()) return measured_pairs<double>{error};
        if (count <= longest_ordered_window) return std::nullopt;
        const auto size = static_cast<double>(count);
        const auto over_size = [&](scaled_number value, int shift) {
            shift += value.exponent;
            return (wide_number(std::ldexp(value.high, shift)) + std::ldexp(value.low, shift)) / size;
        };
        const auto list = [&](const exact_total& sum, const exact_total& squares) {
            const scaled_number scatter = squares.scatter(count, sum, sum), total = sum.value();
            const int shift = scatter.rounded() < 0x1p800 ? 0 : -600;
            return measured_pairs<double>::list{std::ldexp(over_size(total, -total.exponent).rounded(), total.exponent),
                                                std::ldexp(1.0, shift), over_size(scatter, 2 * shift)};
        };
        const measured_pairs<double>::list y = list(ys, y_squares), x = list(xs, x_squares);
        return measured_pairs<double>{
            error, size, y, x, over_size(products.scatter(count, ys, xs), std::ilogb(y.scale) + std::ilogb(x.scale))};
    }
};

std::optional<measured_pairs<double>> measure_exactly(const context& here, const grid& ys, const grid& xs) {
    if (ys.size() <= longest_ordered_window || here.blocked || failure_to_pair(ys, xs).is_error()) return std::nullopt;
    const auto read = [](const exact_pairs& window, cell error) { return window.measured(error); };
    if (const auto moved = followed<exact_pairs>(here, std::array{ys, xs}, 0, read)) return *moved;
    exact_pairs all;
    error_pair errors;
    std::mutex mutex;
    scan_pairs(ys, xs, errors, [&](std::span<const cell> firsts, const cell* seconds) {
        if (firsts.size() <= cells_per_exact_piece) return all.add(firsts, seconds);
        parallel_for(firsts.size(), cells_per_exact_piece, [&](std::size_t first, std::size_t last) {
            exact_pairs part;
            part.add(firsts.subspan(first, last - first), seconds + first);
            const std::scoped_lock lock(mutex);
            all.add(part);
        });
    });
    return all.measured(errors.first());
}

/// FORECAST is filled down over the same two ranges, so they are measured only once.
template <class Number>
measured_pairs<Number> measure(const context& here, const grid& ys, const grid& xs) {
    const auto build = [&]() -> measured_pairs<Number> {
        if constexpr (!numeric::is_traced<Number>) {
            if (const auto many = measure_exactly(here, ys, xs)) return *many;
        }
        const auto pairs = measure_pairs<in_blocks<joint_moments<Number>, 2, Number>>(here, ys, xs);
        return pairs.measure.total().measured(pairs.error());
    };
    const auto kept = recall_all<measured_pairs<Number>>(here, 0, build, ys, xs);
    return kept != nullptr ? *kept : build();
}

template <class Number, auto Statistic>
cell of_pairs(context& here, grid ys, grid xs) {
    const measured_pairs<Number> both = measure<Number>(here, ys, xs);
    return both.error.is_error() ? both.error : Statistic(both);
}

template <class Number>
cell quotient(Number dividend, Number divisor, double scale = 1) {
    if (!(divisor > 0)) return error_code::div0;
    const Number ratio = dividend / divisor / scale;
    return numeric::is_finite(ratio) ? numeric::as_cell(ratio) : error_code::num;
}

template <int Power>
constexpr auto correlation = []<class Number>(const measured_pairs<Number>& both) {
    const Number spreads = numeric::sqrt(both.x.scatter.rounded()) * numeric::sqrt(both.y.scatter.rounded());
    const cell ratio = quotient(both.products.rounded(), spreads);
    if (ratio.is_error()) return ratio;
    const Number bounded = numeric::min(numeric::max(Number(ratio.number()), -1), 1);
    return numeric::as_cell(Power == 2 ? bounded * bounded : bounded);
};

template <int LostDegrees>
constexpr auto covariance = []<class Number>(const measured_pairs<Number>& both) {
    return quotient<Number>(both.products.rounded(), (both.count - LostDegrees) * both.x.scale, both.y.scale);
};

constexpr auto slope = [](const auto& both) {
    return quotient(both.products.rounded(), both.x.scatter.rounded(), both.y.scale / both.x.scale);
};

cell line_at(const auto& both, double x) {
    const cell rise = slope(both);
    return rise.is_error() ? rise : numeric::as_cell(both.y.mean + rise.number() * (x - both.x.mean));
}

constexpr auto intercept = [](const auto& both) { return line_at(both, 0); };

template <class Number>
cell linear_forecast(context& here, double x, grid ys, grid xs) {
    const measured_pairs<Number> both = measure<Number>(here, ys, xs);
    return both.error.is_error() ? both.error : line_at(both, x);
}

constexpr auto standard_error = [](const auto& both) -> cell {
    if (both.count < 3 || both.x.scatter.rounded() == 0) return error_code::div0;
    const auto residual = both.y.scatter - both.products / both.x.scatter * both.products;
    return numeric::as_cell(numeric::sqrt(numeric::max(residual.rounded(), 0) / (both.count - 2)) / both.y.scale);
};

template <class Number, auto Term>
struct sum_of_terms {
    std::optional<Number> total;

    void add(Number x, Number y) { total = total.value_or(0) + Term(x, y); }
};

template <class Number, auto Term>
cell sum_of_pairs(context& here, grid xs, grid ys) {
    const auto terms = measure_pairs<sum_of_terms<Number, Term>>(here, xs, ys);
    if (terms.error().is_error()) return terms.error();
    return terms.measure.total ? numeric::as_cell(*terms.measure.total) : error_code::div0;
}

constexpr auto difference_of_squares = [](auto x, auto y) { return x * x - y * y; };
constexpr auto sum_of_squares = [](auto x, auto y) { return x * x + y * y; };
constexpr auto squared_difference = [](auto x, auto y) { return (x - y) * (x - y); };

template <auto Plain, auto Traced, trait AsRangeMoves = trait::follows_moving_range>
constexpr function pair_row(std::string_view name, std::string_view signature, std::string_view help) {
    return traceable<Plain, Traced>(name, signature, help)
        .with(AsRangeMoves)
        .over_arrays()
        .reading_arrays_as(array_reading::number_pairs)
        .giving(result_kind::number);
}

template <auto Statistic>
constexpr auto statistic_row = pair_row<of_pairs<double, Statistic>, of_pairs<traced_number, Statistic>>;
template <auto Term>
constexpr auto sum_row =
    pair_row<sum_of_pairs<double, Term>, sum_of_pairs<traced_number, Term>, trait::continues_as_range_expands>;

constexpr std::string_view arrays = "array1, array2", known = "known_ys, known_xs", terms = "array_x, array_y";

constexpr function pair_rows[] = {
    statistic_row<correlation<1>>("CORREL", arrays, "The correlation of two lists."),
    statistic_row<correlation<1>>("PEARSON", arrays, "The correlation of two lists."),
    statistic_row<correlation<2>>("RSQ", known, "The square of the correlation."),
    statistic_row<covariance<0>>("COVARIANCE.P", arrays, "The covariance of a whole population."),
    statistic_row<covariance<1>>("COVARIANCE.S", arrays, "The covariance, estimated from a sample."),
    statistic_row<slope>("SLOPE", known, "The slope of the line of best fit."),
    statistic_row<intercept>("INTERCEPT", known, "Where the line of best fit meets the y axis."),
    statistic_row<standard_error>("STEYX", known, "The standard error of the line of best fit."),
    pair_row<linear_forecast<double>, linear_forecast<traced_number>>("FORECAST.LINEAR", "x, known_ys, known_xs",
                                                                      "A point on the line of best fit."),
};
const function_family pair_family("Statistical", pair_rows);

constexpr function pair_older_rows[] = {older_name("COVAR", pair_rows, "COVARIANCE.P"),
                                        older_name("FORECAST", pair_rows, "FORECAST.LINEAR")};
const function_family pair_older_family("Compatibility", pair_older_rows);

constexpr function pair_maths_rows[] = {
    sum_row<difference_of_squares>("SUMX2MY2", terms, "The total of the differences of squares."),
    sum_row<sum_of_squares>("SUMX2PY2", terms, "The total of the sums of squares."),
    sum_row<squared_difference>("SUMXMY2", terms, "The total of the squares of differences."),
};
const function_family pair_maths_family("Math and trigonometry", pair_maths_rows);

}  // namespace
}  // namespace filldown
