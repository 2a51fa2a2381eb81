// Present values and rates of return of a series of cash flows.
#include <cmath>
#include <numeric>
#include <vector>

#include "functions/host.hpp"
#include "value/calendar.hpp"

namespace filldown {
namespace {

struct series {
    std::vector<double> amounts;
    cell failure;

    bool has_both_signs() const {
        return std::ranges::any_of(amounts, [](double amount) { return amount > 0; }) &&
               std::ranges::any_of(amounts, [](double amount) { return amount < 0; });
    }

    /// Takes the numbers, and stops at an error or at a type that is `refused`.
    bool add(const grid& cells, type_set refused = {}) {
        cells.scan([&](std::span<const cell> stretch, std::size_t /*first*/) {
            for (const cell each : stretch) {
                if (each.is_number()) amounts.push_back(each.number());
                if (each.is_error() || refused.has(each.type())) failure = each.is_error() ? each : error_code::value;
                if (failure.is_error()) return false;
            }
            return true;
        });
        return !failure.is_error();
    }
};

constexpr type_set text_or_boolean = type_set(value_type::text) | value_type::boolean;

/// At the time of the first amount, with one period between each and the next.
double periodic_value(const std::vector<double>& amounts, double rate) {
    double sum = 0;
    double growth = 1;
    for (const double amount : amounts) {
        sum += amount / growth;
        growth *= 1 + rate;
    }
    return sum;
}

/// What some flows are worth at a rate.
using value_curve = function_ref<double(double)>;

/// The secant method on the discount factor, started and stopped as in Excel's IRR, so that both find the same root.
std::optional<double> root_by_secant(value_curve curve, double guess, double largest_amount) {
    constexpr int most_steps = 200;
    constexpr double tolerance = 1e-7;
    double factor = 1 / (1 + guess);
    double value = curve(1 / factor - 1);
    double next = factor + (value > 0 ? 0.001 : -0.001);
    for (int step = 0; step < most_steps && std::isfinite(next); ++step) {
        const double next_value = curve(1 / next - 1);
        if (std::abs(next - factor) < tolerance && std::abs(next_value) < tolerance * largest_amount) {
            return next > 0 ? std::optional(1 / next - 1) : std::nullopt;
        }
        const double change = next_value * (next - factor) / (next_value - value);
        factor = next;
        value = next_value;
        next -= change;
    }
    return std::nullopt;
}

double root_by_halving(value_curve curve, double same_sign, double other_sign, bool positive) {
    for (int step = 0; step < std::numeric_limits<double>::digits; ++step) {
        const double middle = std::midpoint(same_sign, other_sign);
        ((curve(middle) > 0) == positive ? same_sign : other_sign) = middle;
    }
    return same_sign;
}

/// Where the secant method wanders, this looks outwards from the guess for a change of sign.
cell rate_of_return(const series& flows, value_curve curve, double guess) {
    if (!flows.has_both_signs()) return error_code::num;
    const auto [least, most] = std::ranges::minmax(flows.amounts);
    if (const std::optional<double> root = root_by_secant(curve, guess, std::max(most, -least))) return *root;
    constexpr double widening = 1.25;
    const bool positive = curve(guess) > 0;
    for (double reach = 1; reach < 1e12; reach *= widening) {
        for (const double direction : {1.0, -1.0}) {
            const auto rate_at = [&](double distance) { return (1 + guess) * std::pow(distance, direction) - 1; };
            const double value = curve(rate_at(reach * widening));
            if (std::isnan(value) || (value > 0) == positive) continue;
            return root_by_halving(curve, rate_at(reach), rate_at(reach * widening), positive);
        }
    }
    return error_code::num;
}

cell net_present_value(context& here, double rate, rest values) {
    series flows;
    for (const operand& given : values) {
        const bool is_direct = given.as_cell() != nullptr || given.is_omitted();
        const auto add = [&](const grid& cells) { return flows.add(is_direct ? here.to_number(cells[0]) : cells); };
        if (!here.read_each(given, add)) return flows.failure;
    }
    if (rate == -1) return error_code::div0;
    return periodic_value(flows.amounts, rate) / (1 + rate);
}

series read_series(context& here, const operand& values) {
    series flows;
    here.read_each(values, [&](const grid& cells) { return flows.add(cells); });
    return flows;
}

cell internal_rate(context& here, const operand& values, std::optional<double> guess) {
    const series flows = read_series(here, values);
    if (flows.failure.is_error()) return flows.failure;
    if (guess && *guess <= -1) return error_code::value;
    return rate_of_return(
        flows, [&](double rate) { return periodic_value(flows.amounts, rate); }, guess.value_or(0.1));
}

cell modified_internal_rate(context& here, const operand& values, double finance_rate, double reinvest_rate) {
    const series flows = read_series(here, values);
    if (flows.failure.is_error()) return flows.failure;
    double outlay = 0;
    double proceeds = 0;
    double factor = 1;
    for (const double amount : flows.amounts) {
        proceeds = proceeds * (1 + reinvest_rate) + std::max(amount, 0.0);
        if (amount < 0) outlay -= amount * factor;
        factor /= 1 + finance_rate;
    }
    if (outlay == 0 || flows.amounts.size() < 2) return error_code::div0;
    return std::pow(proceeds / outlay, 1 / static_cast<double>(flows.amounts.size() - 1)) - 1;
}

struct dated_series : series {
    std::vector<double> years;  ///< After the first date.

    double value_at(double rate) const {
        const double force = std::log1p(rate);
        double sum = 0;
        for (std::size_t index = 0; index < amounts.size(); ++index)
            sum += amounts[index] * std::exp(-force * years[index]);
        return sum;
    }
};

/// Reads pairs of an amount and a date. What is neither a number nor an error reads as `other`, and a blank as `blank`.
dated_series read_dated(const grid& values, const grid& dates, cell blank, cell other) {
    const auto read = [&](cell given) {
        return given.is_blank() ? blank : text_or_boolean.has(given.type()) ? other : given;
    };
    if (values.size() != dates.size()) return {{.failure = error_code::num}};
    dated_series flows;
    const cell first = read(dates[0]);
    const std::size_t count = std::min(
        values.size(), std::max(values.used_rows() * values.columns(), dates.used_rows() * dates.columns()) + 1);
    for (std::size_t index = 0; index < count; ++index) {
        const cell amount = read(values[index]);
        const cell date = read(dates[index]);
        if (amount.is_error() || date.is_error()) return {{.failure = amount.is_error() ? amount : date}};
        if (date == cell(0) && amount == cell(0)) continue;
        const double days = std::floor(date.number()) - std::floor(first.number());
        if (days < 0 || date.number() < 0 || date.number() >= last_date(date_system::from_1900) + 1) {
            return {{.failure = error_code::num}};
        }
        flows.amounts.push_back(amount.number());
        flows.years.push_back(days / 365);
    }
    return flows;
}

cell dated_present_value(strict_number rate, const grid& values, const grid& dates) {
    const dated_series flows = read_dated(values, dates, error_code::num, error_code::num);
    if (flows.failure.is_error()) return flows.failure;
    return rate > 0 ? cell(flows.value_at(rate)) : error_code::num;
}

cell dated_internal_rate(const grid& values, const grid& dates, std::optional<strict_number> guess) {
    const dated_series flows = read_dated(values, dates, 0, error_code::value);
    if (flows.failure.is_error()) return flows.failure;
    if (values.size() < 2) return error_code::na;
    const double start = guess.value_or(strict_number{0.1});
    if (start <= -1) return error_code::num;
    return rate_of_return(
        flows, [&](double rate) { return flows.value_at(rate); }, start);
}

cell scheduled_future_value(strict_number principal, const grid& schedule) {
    series rates;
    if (!rates.add(schedule, text_or_boolean)) return rates.failure;
    double value = principal;
    for (const double rate : rates.amounts) value *= 1 + rate;
    return value;
}

constexpr function rows[] = {
    host<net_present_value>("NPV", "rate, value, ...", "What cash flows at the ends of periods are worth now.")
        .giving(result_kind::number),
    host<internal_rate>("IRR", "values, [guess]", "The rate at which periodic cash flows are worth nothing.")
        .giving(result_kind::number)
        .over_arrays(),
    host<modified_internal_rate>("MIRR", "values, finance_rate, reinvest_rate",
                                 "The return on periodic cash flows, given rates for borrowing and reinvesting.")
        .giving(result_kind::number)
        .over_arrays(),
    host<dated_present_value>("XNPV", "rate, values, dates", "What dated cash flows are worth on the first date.")
        .giving(result_kind::number)
        .over_arrays(),
    host<dated_internal_rate>("XIRR", "values, dates, [guess]",
                              "The yearly rate at which dated cash flows are worth nothing.")
        .giving(result_kind::number)
        .over_arrays(),
    host<scheduled_future_value>("FVSCHEDULE", "principal, schedule", "What a sum grows to at a series of rates.")
        .giving(result_kind::number)
        .over_arrays(),
};
const function_family family("Financial", rows);

}  // namespace
}  // namespace filldown
