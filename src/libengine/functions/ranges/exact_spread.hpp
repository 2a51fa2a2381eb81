// The spread of many numbers, without rounding on the way, so that it does not depend on their order.
#pragma once

#include <vector>

#include "value/cell.hpp"

namespace filldown {

class exact_spread {
public:
    void add(double number);
    /// The count times the sum of squares, less the square of the sum, correctly rounded.
    cell scatter(std::size_t count) const;

private:
    /// Of the mantissas that share an exponent. A square is kept in halves, which leaves room for any count.
    struct totals {
        __int128 sum, low_squares, high_squares;
    };
    std::vector<totals> by_exponent_ = std::vector<totals>(2047);
};

}  // namespace filldown
