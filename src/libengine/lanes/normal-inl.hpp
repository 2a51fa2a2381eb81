// The standard normal distribution, its inverse and the error function. Their tails keep full relative accuracy.
FILLDOWN_LANES_BEGIN

/// `factor` * x^2, for a factor that is a power of two. The high part is exact.
inline extended scaled_square(real x, double factor) {
    const real high = real_from_bits(bits_of(x) & -(1 << 27));
    return {high * high * factor, (x - high) * (x + high) * factor};
}

/// The area beyond x, for x from 0 to 38, given -x^2/2. The exponential is a ratio too, so one division serves both.
inline real normal_tail(real x, extended exponent) {
    const doublings split = doublings_in(exponent.high);
    const real r = split.rest + (exponent.low + split.lower_part());
    const real even = polynomial(r * r, coefficients::half_tanh_bottom);
    const real odd = r * polynomial(r * r, coefficients::half_tanh_top);
    const real top = polynomial(x, coefficients::normal_tail_top) * (even + odd);
    const real bottom = polynomial(x, coefficients::normal_tail_bottom) * (even - odd);
    return top / bottom * split.power();
}

/// 9 ULP.
inline real normal_cdf(real x) {
    const real distance = abs(x);
    const real tail = select(distance > 37.5193, real(0), normal_tail(distance, scaled_square(distance, -0.5)));
    return select(x < 0, tail, 1 - tail);
}

/// 2.5 ULP.
FILLDOWN_OUT_OF_LINE real normal_density(real x) {
    const extended exponent = scaled_square(min(abs(x), 40), -0.5);
    const real density = exp(exact_ordered_sum(exponent.high, exponent.low));
    return density * (std::numbers::inv_sqrtpi / std::numbers::sqrt2);
}

/// 9 ULP.
FILLDOWN_OUT_OF_LINE real erfc(real x) {
    const real distance = abs(x);
    const real tails = 2 * normal_tail(distance * std::numbers::sqrt2, scaled_square(distance, -1));
    const real beyond = select(distance > 26.53, real(0), tails);
    return select(x < 0, 2 - beyond, beyond);
}

/// 4 ULP.
FILLDOWN_OUT_OF_LINE real erf(real x) {
    const auto far = [&] { return times_sign_of(1 - erfc(abs(x)), x); };
    return select_lazily(abs(x) > 0.75, far, x * polynomial(x * x, coefficients::erf));
}

/// The distance from the mean beyond which lies `area`, for an area below 0.07.
inline real normal_tail_quantile(real area) {
    using namespace coefficients;
    const real root = sqrt(-log(area));
    const auto far = [&] { return polynomial(root - 5, far_quantile_top) / polynomial(root - 5, far_quantile_bottom); };
    const real near = polynomial(root - 1.625, near_quantile_top) / polynomial(root - 1.625, near_quantile_bottom);
    return select_lazily(root > 5, far, near);
}

/// The inverse of `normal_cdf`, to 8 ULP.
FILLDOWN_OUT_OF_LINE real normal_quantile(real probability) {
    using namespace coefficients;
    const real offset = probability - 0.5;
    // 3/16 - offset^2, in the form that cancels least.
    const real area = min(probability, 1 - probability);
    const real room = (area - 0.0625) - area * area;
    const real central = offset * polynomial(room, central_quantile_top) / polynomial(room, central_quantile_bottom);
    const auto tail = [&] { return times_sign_of(normal_tail_quantile(area), offset); };
    return select_lazily(room < 0, tail, central);
}

FILLDOWN_LANES_END
