// The folds, for host code that takes one cell at a time.
#pragma once

#include <bit>
#include <cmath>
#include <type_traits>

#include "filldown/range_operations.hpp"
#include "lanes/scalar_lane.hpp"

#define FILLDOWN_LANES_BEGIN namespace filldown::scalar {
#define FILLDOWN_LANES_END }
#include "lanes/operators-inl.hpp"

#include "lanes/cells-inl.hpp"

#include "lanes/folds-inl.hpp"
#undef FILLDOWN_LANES_BEGIN
#undef FILLDOWN_LANES_END

namespace filldown {

/// The lane function that takes a state and a value, and for `squared_distance` a centre.
const function& step_of(fold_kind kind);

/// A fold under way. Its state stays in a floating-point register, and only an unusual result needs the full step.
template <fold_kind Kind>
class folding {
public:
    explicit folding(cell state = {}, cell centre = {}) : state_(state.number()), centre_(centre.number()) {}

    void add(cell value) {
        // Tags are NaNs, and so is whatever is computed from one.
        const double number = value.number(), usual = combined(number);
        if (is_extreme(Kind) ? !std::isunordered(state_, number) : std::isnormal(usual)) [[likely]] {
            state_ = usual;
        } else {
            state_ = std::bit_cast<double>(full_step(state().bits(), value.bits()).held);
        }
    }
    void add(std::span<const cell> values) {
        for (const cell value : values) add(value);
    }

    cell state() const { return std::bit_cast<cell>(state_); }

private:
    double combined(double number) const {
        switch (Kind) {
            case fold_kind::sum: return state_ + number;
            case fold_kind::product: return state_ * number;
            case fold_kind::minimum: return number < state_ ? number : state_;
            case fold_kind::maximum: return number > state_ ? number : state_;
            case fold_kind::squared_distance: break;
        }
        const double square = (number - centre_) * (number - centre_);
        return state_ + (square < std::numeric_limits<double>::min() ? 0 : square);
    }

    scalar::word full_step(scalar::word state, scalar::word value) const {
        switch (Kind) {
            case fold_kind::sum: return scalar::sum_step(state, value);
            case fold_kind::product: return scalar::product_step(state, value);
            case fold_kind::minimum: return scalar::minimum_step(state, value);
            case fold_kind::maximum: return scalar::maximum_step(state, value);
            case fold_kind::squared_distance: break;
        }
        return scalar::squared_distance_step(state, value, scalar::bits_of(centre_));
    }

    double state_, centre_;
};

/// Calls `visit` with a blank `folding` of that kind.
template <class Visit>
auto with_folding(fold_kind kind, const Visit& visit) {
    switch (kind) {
        case fold_kind::sum: return visit(folding<fold_kind::sum>());
        case fold_kind::product: return visit(folding<fold_kind::product>());
        case fold_kind::minimum: return visit(folding<fold_kind::minimum>());
        case fold_kind::maximum: return visit(folding<fold_kind::maximum>());
        case fold_kind::squared_distance: break;
    }
    return visit(folding<fold_kind::squared_distance>());
}

inline cell fold_cells(fold_kind kind, cell state, std::span<const cell> values, cell centre = {}) {
    return with_folding(kind, [&]<class Folding>(Folding) {
        Folding fold(state, centre);
        fold.add(values);
        return fold.state();
    });
}

}  // namespace filldown
