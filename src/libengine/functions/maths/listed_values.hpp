// Reads lists of values and ranges as the functions from the Analysis ToolPak do: GCD, MULTINOMIAL, IMSUM.
#pragma once

#include "functions/host.hpp"

namespace filldown {

/// Passes each number and text to `take`, with its place in its range, and then one blank if the range has any.
/// Returns the first error, whether it is listed or `take` returns it. A boolean is #VALUE!.
inline cell read_listed(context& here, const operand& given, function_ref<cell(cell, std::size_t)> take) {
    cell outcome;
    here.read_each(given, [&](const grid& cells) {
        std::size_t filled = 0;
        cells.scan([&](std::span<const cell> stretch, std::size_t place) {
            for (const cell value : stretch) {
                if (!value.is_blank()) {
                    ++filled;
                    outcome = value.is_error() ? value : value.is_boolean() ? error_code::value : take(value, place);
                    if (outcome.is_error()) return false;
                }
                ++place;
            }
            return true;
        });
        if (filled < cells.size() && !outcome.is_error()) outcome = take(cell(), 0);
        return !outcome.is_error();
    });
    return outcome;
}

}  // namespace filldown
