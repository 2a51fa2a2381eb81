// The incomplete beta and gamma functions of moderate shapes, as lane functions of the bits of doubles. Each gives
// something that is not finite where it does not apply, and a host function is then called instead.
#pragma once

#include "functions/handles.hpp"

namespace filldown::ops {

/// Of two shapes, and a point's distances from 0 and from 1.
inline constinit lane_handle<4> beta_density, beta_area_below;
/// Of two shapes and an area of at most a half: the odds of the point that has it below.
inline constinit lane_handle<3> beta_odds;
/// Of a shape and a point.
inline constinit lane_handle<2> gamma_density, gamma_area_below, gamma_area_above;
/// Of a shape and an area of at most a half.
inline constinit lane_handle<2> gamma_point_below, gamma_point_above;

}  // namespace filldown::ops
