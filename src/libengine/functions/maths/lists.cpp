// Functions of a list of numbers: GCD, LCM, MULTINOMIAL and SERIESSUM.
#include <numeric>

#include "functions/maths/listed_values.hpp"

namespace filldown {
namespace {

constexpr double exact_integer_limit = 0x1p53;

cell call_scalar(const function& callee, cell left, cell right) {
    const cell arguments[] = {left, right};
    return callee.scalar(arguments);
}

/// Folds the whole parts of the arguments into `result`, until that is an error. A lone blank cell is skipped, but a
/// blank in a range is 0.
cell fold_whole_numbers(context& here, rest arguments, cell result, function_ref<cell(double, std::int64_t)> fold) {
    if (arguments.front().is_omitted()) return error_code::na;
    bool found = false;
    for (const operand& given : arguments) {
        if (const grid cells = here.read(given); cells.size() == 1 && cells[0].is_blank()) continue;
        found = true;
        const cell outcome = read_listed(here, given, [&](cell value, std::size_t /*place*/) -> cell {
            const cell number = here.to_number(value);
            if (number.is_error()) return number;
            if (number.number() < 0 || number.number() > exact_integer_limit) return error_code::num;
            return result = fold(result.number(), static_cast<std::int64_t>(number.number()));
        });
        if (outcome.is_error()) return outcome;
    }
    return found ? result : error_code::value;
}

cell greatest_common_divisor(context& here, rest arguments) {
    return fold_whole_numbers(here, arguments, 0, [](double divisor, std::int64_t next) -> cell {
        return std::gcd(static_cast<std::int64_t>(divisor), next);
    });
}

cell least_common_multiple(context& here, rest arguments) {
    return fold_whole_numbers(here, arguments, 1, [](double multiple, std::int64_t next) -> cell {
        if (next == 0) return 0;
        const std::int64_t new_factor = next / std::gcd(static_cast<std::int64_t>(multiple), next);
        const double grown = multiple * static_cast<double>(new_factor);
        return grown < exact_integer_limit ? cell(grown) : error_code::num;
    });
}

cell multinomial(context& here, rest arguments) {
    static const function& combinations = function_named("COMBIN");
    double total = 0;
    return fold_whole_numbers(here, arguments, 1, [&](double ways, std::int64_t next) -> cell {
        total += static_cast<double>(next);
        const cell factor = call_scalar(combinations, total, next);
        return factor.is_error() ? factor : ways * factor.number();
    });
}

cell series_sum(context& here, strict_number x, strict_number first_power, strict_number step,
                const operand& coefficients) {
    static const function& power = function_named("POWER");
    double sum = 0;
    const cell outcome = read_listed(here, coefficients, [&](cell value, std::size_t place) -> cell {
        if (value.is_blank()) return value;
        const cell coefficient = here.to_number(value);
        if (coefficient.is_error()) return coefficient;
        const cell term = call_scalar(power, x.value, first_power + step * static_cast<double>(place));
        if (term.is_error()) return error_code::num;
        return sum += coefficient.number() * term.number();
    });
    return outcome.is_error() ? outcome : sum;
}

constexpr function numeric(function row) { return row.giving(result_kind::number).over_arrays(); }

constexpr function rows[] = {
    numeric(host<greatest_common_divisor>("GCD", "number1, [number2], ...", "The greatest common divisor.")),
    numeric(host<least_common_multiple>("LCM", "number1, [number2], ...", "The least common multiple.")),
    numeric(host<multinomial>("MULTINOMIAL", "number1, [number2], ...",
                              "The factorial of a sum, over the product of its terms' factorials.")),
    numeric(host<series_sum>("SERIESSUM", "x, n, m, coefficients",
                             "The sum of a power series whose powers start at n and rise by m.")),
};
const function_family family("Math and trigonometry", rows);

}  // namespace
}  // namespace filldown
