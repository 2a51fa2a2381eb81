// Reads lists of values and ranges as the functions from the Analysis ToolPak do: GCD, MULTINOMIAL, IMSUM.
#pragma once

#include "functions/host.hpp"
#include "functions/ranges/accumulated.hpp"
#include "functions/ranges/range_indexes.hpp"

namespace filldown {

/// An accumulator whose `Fold` has `cell take(cell value, std::size_t place)`, for each number and text.
template <class Fold>
struct listed_values {
    Fold fold;
    cell error;  ///< The first, whether it is listed or `take` returns it. A boolean is #VALUE!.
    std::size_t filled = 0, size = 0;

    void add(const grid& cells) {
        for_each_filled(cells, [&](cell value, std::size_t place) {
            if (error.is_error()) return false;
            ++filled;
            error = value.is_error() ? value : value.is_boolean() ? error_code::value : fold.take(value, size + place);
            return true;
        });
        size += cells.size();
    }
};

/// Passes the values of an argument to the fold, and then one blank for each range that has any. Returns the first
/// error, or else something else. Only a fold that `is_new` can be found where an earlier call left it.
template <class Fold>
cell read_listed(context& here, const operand& given, Fold& fold, bool is_new) {
    cell outcome;
    here.read_each(given, [&](const grid& cells) {
        listed_values<Fold> list{fold};
        if (std::exchange(is_new, false)) {
            list = accumulated(here, list, 0, cells);
        } else {
            list.add(cells);
        }
        fold = list.fold;
        outcome = list.filled < list.size && !list.error.is_error() ? fold.take(cell(), 0) : list.error;
        return !outcome.is_error();
    });
    return outcome;
}

}  // namespace filldown
