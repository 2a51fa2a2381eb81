// The circular functions and their inverses.
FILLDOWN_LANES_BEGIN

/// Excel refuses an angle of this size, and so do `sin`, `cos` and `tan`.
inline constexpr double angle_limit = 0x1p27;

struct sine_and_cosine {
    real sine, cosine;
};

/// Of `quarters` * pi/2 + `angle`, for an angle within pi/4 of 0.
inline sine_and_cosine turned(real quarters, extended angle) {
    const auto [r, low] = angle;
    const real square = r * r;
    const extended parabola = exact_ordered_sum(1, square * -0.5);
    const real sine = r + (r * square * polynomial(square, coefficients::sin) + low * parabola.high);
    const real cosine =
        parabola.high + (parabola.low + (square * square * polynomial(square, coefficients::cos) - r * low));

    const word quadrant = bits_of(quarters + integer_shifter);
    const mask swapped = (quadrant & 1) == 1;
    return {times_sign_of(select(swapped, cosine, sine), real_from_bits(quadrant << 62)),
            times_sign_of(select(swapped, sine, cosine), real_from_bits((quadrant + 1) << 62))};
}

/// 1 ULP each, once whole quarter turns are taken off with a pi of 64 bits. That is Excel's, and shows in SIN(PI()).
FILLDOWN_OUT_OF_LINE sine_and_cosine sin_cos(real x) {
    using coefficients::quarter_turn;
    const real quarters = nearest_integer(x * (2 / std::numbers::pi));
    const real coarse = (x - quarters * quarter_turn[0]) - quarters * quarter_turn[1];
    const auto [sine, cosine] = turned(quarters, exact_sum(coarse, quarters * -quarter_turn[2]));
    const mask in_range = abs(x) < angle_limit;
    return {select(in_range, sine, real(not_a_number)), select(in_range, cosine, real(not_a_number))};
}

inline real sin(real x) { return sin_cos(x).sine; }
inline real cos(real x) { return sin_cos(x).cosine; }

/// 2.5 ULP.
inline real tan(real x) {
    const auto [sine, cosine] = sin_cos(x);
    return sine / cosine;
}

/// sin(pi x), for a magnitude below 2^50.
inline real sin_pi(real x) {
    const real quarters = nearest_integer(2 * x);
    return turned(quarters, times(as_extended(coefficients::half_pi), 2 * x - quarters)).sine;
}

/// The angle of the point (x, y), to 2 ULP. The origin has none.
FILLDOWN_OUT_OF_LINE real atan2(real y, real x) {
    const mask steep = abs(x) < abs(y);
    const real longer = select(steep, abs(y), abs(x));
    // Scaled, their sum cannot overflow nor their difference vanish.
    const real scale = select(longer > 0x1p500, real(0x1p-100), real(0x1p100));
    const real run = longer * scale, rise = select(steep, abs(x), abs(y)) * scale;
    // Measure from the nearest axis or diagonal. Near a diagonal, the difference is exact.
    const mask diagonal = rise * 2 > run;
    const real slope = select(diagonal, rise - run, rise) / select(diagonal, rise + run, run);
    const real first_octant = select(diagonal, real(0.5), real(0));
    const real first_quadrant = select(steep, 1 - first_octant, first_octant);
    const real quarters = select(x < 0, 2 - first_quadrant, first_quadrant);

    const real t = select(steep ^ (x < 0), -slope, slope), square = t * t;
    const real tail = t * square * polynomial(square, coefficients::atan) + quarters * coefficients::half_pi[1];
    const real angle = quarters * coefficients::half_pi[0] + (t + tail);
    return select(y < 0, -angle, angle);
}

/// 2 ULP.
inline real atan(real x) { return atan2(x, 1); }
/// 3 ULP.
inline real asin(real x) { return atan2(x, sqrt((1 - x) * (1 + x))); }
/// 3 ULP.
inline real acos(real x) { return atan2(sqrt((1 - x) * (1 + x)), x); }

FILLDOWN_LANES_END
