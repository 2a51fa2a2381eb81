// Statistics of one list of numbers: its centre, spread, shape and frequencies.
#include <absl/container/flat_hash_map.h>

#include <cmath>

#include "filldown/range_operations.hpp"
#include "functions/distributions/older_name.hpp"
#include "functions/host.hpp"
#include "functions/statistics/moments.hpp"
#include "functions/statistics/ranked_numbers.hpp"
#include "functions/statistics/samples.hpp"

namespace filldown {
namespace {

using number_span = std::span<const double>;

/// Only its type matters.
template <class Measure>
[[maybe_unused]] Measure measure_of(cell (* /*statistic*/)(const Measure&)) {
    return {};
}

template <auto Statistic>
cell measured(context& here, rest arguments) {
    const auto [measure, error] = measure_numbers<decltype(measure_of(Statistic))>(here, arguments);
    return error.is_error() ? error : Statistic(measure);
}

template <class Number>
cell mean_deviation(context& here, rest arguments) {
    const auto [numbers, error] = collect_numbers(here, arguments);
    if (error.is_error() || numbers.empty()) return error.is_error() ? error : error_code::num;
    const auto count = static_cast<double>(numbers.size());
    Number sum = 0, total = 0, least = numbers[0], most = least;
    for (const Number number : numbers) {
        sum += number;
        least = numeric::min(least, number);
        most = numeric::max(most, number);
    }
    const Number mean = sum / count;
    for (const Number number : numbers) total += numeric::abs(number - mean);
    // The mean of equal numbers may have been rounded.
    return numeric::as_cell(numeric::pick(least == most, 0, total / count));
}

template <class Number>
cell squared_deviations(const in_blocks<basic_moments<Number>, 1, Number>& sums) {
    const auto sample = sums.total();
    return sample.count() == 0 ? error_code::num : numeric::as_cell(sample.squares());
}

/// Its exponent is kept apart, so that it cannot overflow.
struct long_product {
    double fraction = 1;
    std::int64_t exponent = 0, count = 0;
    bool are_positive = true;

    void add(double number) {
        int own = 0, carried = 0;
        fraction = std::frexp(fraction * std::frexp(number, &own), &carried);
        exponent += own + carried;
        ++count;
        are_positive = are_positive && number > 0;
    }
};

cell geometric_mean(const long_product& product) {
    const auto [fraction, exponent, count, are_positive] = product;
    if (count == 0 || !are_positive) return error_code::num;
    const double root =
        std::exp2((std::log2(fraction) + static_cast<double>(exponent % count)) / static_cast<double>(count));
    return std::ldexp(root, static_cast<int>(exponent / count));
}

template <class Number>
struct reciprocals {
    Number total = 0, least = 1;
    double count = 0;

    void add(Number number) {
        total += 1 / number;
        least = numeric::min(least, number);
        ++count;
    }
};

template <class Number>
cell harmonic_mean(const reciprocals<Number>& all) {
    if (all.count == 0) return error_code::na;
    return all.least > 0 ? numeric::as_cell(all.count / all.total) : error_code::num;
}

template <class Number, bool IsSample>
cell skewness(const in_blocks<higher_moments<Number>, 1, Number>& sums) {
    const auto sample = sums.total();
    const double n = sample.count();
    const auto central = sample.central();
    if (n < 3 || central.second == 0) return error_code::div0;
    const Number of_population = central.third / (central.second * numeric::sqrt(central.second));
    return IsSample ? of_population * std::sqrt(n * (n - 1)) / (n - 2) : of_population;
}

template <class Number>
cell kurtosis(const in_blocks<higher_moments<Number>, 1, Number>& sums) {
    const auto sample = sums.total();
    const double n = sample.count();
    const auto central = sample.central();
    if (n < 4 || central.second == 0) return error_code::div0;
    const Number of_population = central.fourth / (central.second * central.second);
    return ((n + 1) * of_population - 3 * (n - 1)) * (n - 1) / ((n - 2) * (n - 3));
}

/// The most frequent numbers, in the order in which they first appear; none if nothing repeats.
std::vector<cell> modes_of(number_span numbers) {
    absl::flat_hash_map<double, std::size_t> counts(std::min<std::size_t>(2 * numbers.size(), 1024));
    std::size_t most = 2;
    for (const double number : numbers) most = std::max(most, ++counts[number]);
    std::vector<cell> modes;
    for (const double number : numbers) {
        if (std::exchange(counts[number], 0) == most) modes.emplace_back(number);
    }
    return modes;
}

/// MODE and its kin coerce nothing: a lone value that is no number is #VALUE!. An error stands alone in the list.
std::vector<cell> find_modes(context& here, rest arguments, std::size_t most) {
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        const grid cells = here.read(arguments[index]);
        if (arguments[index].as_area_list() != nullptr || cells.size() > 1 || cells[0].is_number()) continue;
        const cell earlier = collect_numbers(here, arguments.first(index)).error;
        return {earlier.is_error() ? earlier : cells[0].is_error() ? cells[0] : error_code::value};
    }
    const grid only = arguments.size() == 1 ? here.read(arguments[0]) : grid();
    const auto read = [&](const moving_modes& window, cell error) {
        return error.is_error() ? std::vector{error} : window.modes(most);
    };
    if (auto moved = followed<moving_modes>(here, {&only, 1}, 0, read)) return std::move(*moved);
    const number_list list = collect_numbers(here, arguments);
    return list.error.is_error() ? std::vector{list.error} : modes_of(list.numbers);
}

cell first_mode(context& here, rest arguments) {
    const std::vector<cell> modes = find_modes(here, arguments, 1);
    return modes.empty() ? error_code::na : modes.front();
}

operand all_modes(context& here, rest arguments) {
    std::vector<cell> modes = find_modes(here, arguments, SIZE_MAX);
    if (modes.empty() || modes[0].is_error()) return modes.empty() ? error_code::na : modes[0];
    matrix result(modes.size(), 1);
    result.cells = std::move(modes);
    return result;
}

/// A share such as 0.58 is a shade under its decimal value, and must still trim 29 of 100 from each end.
std::size_t trimmed_from_each_end(std::size_t count, double share) {
    return std::min(static_cast<std::size_t>(static_cast<double>(count) * share / 2 * (1 + 0x1p-51)), count / 2);
}

/// Many numbers are added exactly, so that a moving window can keep their `total`.
cell mean_of_middle(const auto& sorted, function_ref<scaled_number()> total) {
    const auto count = static_cast<double>(sorted.size());
    return sorted.size() > longest_ordered_window ? total().divided_by(count)
                                                  : std::accumulate(sorted.begin(), sorted.end(), 0.0) / count;
}

cell trimmed_mean(context& here, const operand& array, double share) {
    const bool is_share = share >= 0 && share < 1;
    const grid cells = is_share && array.as_area() != nullptr ? here.read(array) : grid();
    const auto read = [&](moving_middle& window, cell error) {
        if (error.is_error() || window.count() == 0) return error.is_error() ? error : error_code::num;
        window.trim(trimmed_from_each_end(window.count(), share));
        return mean_of_middle(window.middle(), [&] { return window.total_of_middle().value(); });
    };
    if (const auto moved = followed<moving_middle>(here, {&cells, 1}, cell(share).bits(), read)) return *moved;
    const sorted_numbers list(here, {&array, 1});
    if (list.error.is_error()) return list.error;
    if (!is_share || list.numbers.empty()) return error_code::num;
    const std::size_t count = list.numbers.size(), trimmed = trimmed_from_each_end(count, share);
    const number_span middle = list.numbers.subspan(trimmed, count - 2 * trimmed);
    return mean_of_middle(middle, [&] {
        exact_total total;
        for (const double number : middle) total.add(number);
        return total.value();
    });
}

/// In the first whose edge is not below it.
void count_in_bin(std::vector<double>& counts, const std::vector<double>& edges, double number) {
    ++counts[std::ranges::lower_bound(edges, number) - edges.begin()];
}

/// A search would take a path for each way that the numbers can fall.
void count_in_bin(std::vector<traced_number>& counts, const std::vector<traced_number>& edges, traced_number number) {
    traced_number left = 1;
    for (std::size_t bin = 0; bin < edges.size(); ++bin) {
        counts[bin] += numeric::pick(number <= edges[bin], left, 0);
        left = numeric::pick(number <= edges[bin], 0, left);
    }
    counts.back() += left;
}

/// An error in a range or an array is skipped, as a text is.
number_list collect_bins(context& here, const operand& given) {
    if (given.as_cell() != nullptr) return collect_numbers(here, {&given, 1});
    number_list bins;
    const auto keep_numbers = [&](std::span<const cell> stretch) {
        for (const cell each : stretch) {
            if (each.is_number()) bins.numbers.push_back(each.number());
        }
        return true;
    };
    visit_cells(
        here, {&given, 1}, [](cell direct) { return direct; }, keep_numbers);
    return bins;
}

template <class Number>
operand frequency(context& here, const operand& data, const operand& given_bins) {
    number_list bins = collect_bins(here, given_bins);
    if (bins.error.is_error()) return bins.error;
    if (bins.numbers.empty()) bins.numbers = {0};
    std::vector<std::size_t> order(bins.numbers.size());
    std::iota(order.begin(), order.end(), 0);
    const auto edge_of = [&](std::size_t bin) { return Number(bins.numbers[bin]); };
    // Of equal bins, the first gets the count.
    std::ranges::stable_sort(
        order, [&](std::size_t left, std::size_t right) -> bool { return edge_of(left) < edge_of(right); });
    std::vector<Number> edges, counts(order.size() + 1);
    std::ranges::transform(order, std::back_inserter(edges), edge_of);
    const cell error =
        visit_numbers(here, {&data, 1}, [&](double number) { count_in_bin(counts, edges, Number(number)); });
    if (error.is_error()) return error;
    if (!matrix::fits(counts.size(), 1)) return error_code::num;
    matrix result(counts.size(), 1, numeric::as_cell(counts.back()));
    for (std::size_t rank = 0; rank < order.size(); ++rank) result.cells[order[rank]] = numeric::as_cell(counts[rank]);
    return result;
}

cell probability(grid values, grid chances, double lower, std::optional<double> upper) {
    if (const cell failure = failure_to_pair(values, chances); failure.is_error()) return failure;
    double total = 0, within = 0;
    bool is_empty = true, are_chances = true;
    error_pair errors;
    visit_pairs(values, chances, errors, [&](double value, double chance) {
        total += chance;
        if (value >= lower && value <= upper.value_or(lower)) within += chance;
        is_empty = false;
        are_chances = are_chances && chance >= 0 && chance <= 1;
    });
    if (errors.first().is_error()) return errors.first();
    if (is_empty) return error_code::div0;
    return are_chances && std::abs(total - 1) <= 1e-7 ? cell(within) : error_code::num;
}

constexpr std::string_view list = "number1, [number2], ...";

template <auto Body>
constexpr function row(std::string_view name, std::string_view help) {
    return host<Body>(name, list, help).reading_arrays_as(array_reading::numbers).giving(result_kind::number);
}

template <auto Plain, auto Traced>
constexpr function traced_row(std::string_view name, std::string_view help) {
    function made = row<Plain>(name, help);
    made.traced = row<Traced>(name, help).host;
    return made;
}

template <auto Plain, auto Traced>
constexpr function measure_row(std::string_view name, std::string_view help) {
    return traced_row<measured<Plain>, measured<Traced>>(name, help).with(trait::continues_as_range_expands);
}

constexpr function describing_rows[] = {
    traced_row<mean_deviation<double>, mean_deviation<traced_number>>("AVEDEV",
                                                                      "The mean distance of numbers from their mean."),
    measure_row<squared_deviations<double>, squared_deviations<traced_number>>(
        "DEVSQ", "The total of the squared distances of numbers from their mean."),
    row<measured<geometric_mean>>("GEOMEAN", "The geometric mean.").with(trait::continues_as_range_expands),
    measure_row<harmonic_mean<double>, harmonic_mean<traced_number>>("HARMEAN", "The harmonic mean."),
    measure_row<skewness<double, true>, skewness<traced_number, true>>("SKEW",
                                                                       "The skewness, estimated from a sample."),
    measure_row<skewness<double, false>, skewness<traced_number, false>>("SKEW.P",
                                                                         "The skewness of a whole population."),
    measure_row<kurtosis<double>, kurtosis<traced_number>>("KURT", "The excess kurtosis, estimated from a sample."),
    host<first_mode>("MODE.SNGL", list, "The most frequent number.")
        .with(trait::follows_moving_range)
        .typed(typing::same_unit)
        .reading_arrays_as(array_reading::numbers)
        .known_as(ops::mode)
        .over_arrays()
        .giving(result_kind::number),
    host<all_modes>("MODE.MULT", list, "All the most frequent numbers.")
        .with(trait::follows_moving_range)
        .typed(typing::same_unit)
        .reading_arrays_as(array_reading::numbers)
        .over_arrays(),
    host<trimmed_mean>("TRIMMEAN", "array, percent", "The mean without a share of the extremes.")
        .with(trait::follows_moving_range)
        .reading_arrays_as(array_reading::numbers)
        .giving(result_kind::number),
    traceable<frequency<double>, frequency<traced_number>>("FREQUENCY", "data_array, bins_array",
                                                           "How many numbers fall in each interval.")
        .typed(typing::number)
        .over_arrays(),
    host<probability>("PROB", "x_range, prob_range, lower_limit, [upper_limit]",
                      "The chance of a value between two limits.")
        .over_arrays()
        .giving(result_kind::number),
};
const function_family describing_family("Statistical", describing_rows);

constexpr function describing_older_rows[] = {older_name("MODE", describing_rows, "MODE.SNGL")};
const function_family describing_older_family("Compatibility", describing_older_rows);

}  // namespace
}  // namespace filldown
