// The float64 maths, written over lanes so that every engine gives the same bits.
//
// Each function states its error in ULP, which test/maths_test.cpp holds against MPFR. Outside its domain a function
// gives something that is not finite, and for an argument that is not finite, that or its limit. Subnormal arguments
// and results may count as 0.
#include <numbers>

#include "lanes/decimal-inl.hpp"

#include "lanes/polynomial-inl.hpp"

#include "lanes/exponential-inl.hpp"

#include "lanes/circular-inl.hpp"

#include "lanes/gamma-inl.hpp"
#include "lanes/hyperbolic-inl.hpp"
#include "lanes/normal-inl.hpp"
