// Arithmetic to about 104 bits for host code, on the lanes' extended numbers.
#pragma once

#include "lanes/scalar_folds.hpp"

#define FILLDOWN_LANES_BEGIN namespace filldown::scalar {
#define FILLDOWN_LANES_END }
#include "lanes/extended-inl.hpp"
#undef FILLDOWN_LANES_BEGIN
#undef FILLDOWN_LANES_END

namespace filldown {

class wide_number {
public:
    wide_number(double number = 0) : parts_{number, 0} {}
    /// Exactly.
    static wide_number difference(double left, double right) { return scalar::exact_sum(left, -right); }

    double rounded() const { return parts_.high.held; }

    friend wide_number operator+(wide_number left, wide_number right) { return plus(left.parts_, right.parts_); }
    friend wide_number operator-(wide_number left, wide_number right) {
        return plus(left.parts_, {-right.parts_.high, -right.parts_.low});
    }
    friend wide_number operator*(wide_number left, wide_number right) { return times(left.parts_, right.parts_); }
    friend wide_number operator/(wide_number left, wide_number right) {
        const wide_number estimate = left.rounded() / right.rounded();
        return estimate + (left - estimate * right).rounded() / right.rounded();
    }
    wide_number& operator+=(wide_number more) { return *this = *this + more; }
    wide_number& operator-=(wide_number less) { return *this = *this - less; }

private:
    wide_number(scalar::extended parts) : parts_(parts) {}

    scalar::extended parts_;
};

}  // namespace filldown
