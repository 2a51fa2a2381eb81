// The hyperbolic functions and their inverses, each to 3 ULP.
FILLDOWN_LANES_BEGIN

/// e^x / 2, which is finite a little further than e^x.
FILLDOWN_OUT_OF_LINE real half_exp(real x) {
    return exp(plus({x, 0}, {-coefficients::log_two[0], -coefficients::log_two[1]}));
}

inline real sinh(real x) {
    const real grown = expm1(abs(x));
    const auto large = [&] { return half_exp(abs(x)); };
    return times_sign_of(select_lazily(abs(x) > 700, large, 0.5 * (grown + grown / (grown + 1))), x);
}

inline real cosh(real x) {
    const real half = half_exp(abs(x));
    return half + 0.25 / half;
}

inline real tanh(real x) {
    const real grown = expm1(2 * min(abs(x), 20));
    return times_sign_of(grown / (grown + 2), x);
}

/// ln(1 + `excess`), where that is ln(2x) for a large x, whose square might overflow.
inline real inverse_hyperbolic(real x, real excess) {
    const mask large = x > 0x1p60;
    return log1p(select(large, x, excess)) + select(large, real(std::numbers::ln2), real(0));
}

inline real asinh(real x) {
    const real square = x * x;
    return times_sign_of(inverse_hyperbolic(abs(x), abs(x) + square / (1 + sqrt(1 + square))), x);
}

inline real acosh(real x) {
    const real excess = x - 1;
    return require(x >= 1, inverse_hyperbolic(x, excess + sqrt(excess * (x + 1))));
}

inline real atanh(real x) { return times_sign_of(0.5 * log1p(2 * abs(x) / (1 - abs(x))), x); }

FILLDOWN_LANES_END
