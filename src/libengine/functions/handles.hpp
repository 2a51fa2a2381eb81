// The functions that the engine's own code calls. A row of the function table claims a handle with `known_as`.
#pragma once

#include "functions/function.hpp"

namespace filldown::ops {

// Operators.
inline constinit lane_handle<1> negate, percent;
inline constinit lane_handle<2> add, subtract, final_add, final_subtract, multiply, divide, power;
inline constinit lane_handle<2> equal, unequal, less, at_most, greater, at_least;
inline constinit function_handle join, range, intersection, union_of, single, spill, trim_range;

// Functions that formulas can name.
inline constinit lane_handle<1> absolute, as_number, negation, is_number, is_text, is_error;
inline constinit lane_handle<2> combinations, if_error, round_down;
inline constinit lane_handle<3> if_else;
inline constinit function_handle let, lambda, offset, concat, text_join, text, day, month, year, erf_precise;
inline constinit function_handle average, count, count_filled, maximum, minimum, product, sum;
inline constinit function_handle sample_deviation, population_deviation, sample_variance, population_variance;
inline constinit function_handle median, mode, large, small, percentile, quartile, percentile_exclusive,
    quartile_exclusive;
inline constinit function_handle normal_distribution, normal_inverse, beta_distribution, f_tail, chi_squared_tail;

// The rest are building blocks, which formulas cannot name.
inline constinit lane_handle<2> order, erf_between;
inline constinit function_handle collated;

// In functions/steps.cpp.
inline constinit lane_handle<1> from_float, from_float_or_blank, from_integer, as_integer;
inline constinit lane_handle<1> identity, shown, as_strict_number, as_logical;
inline constinit lane_handle<1> as_number_unless_text;
inline constinit lane_handle<2> text_as_number, text_as_strict_number, text_as_logical, text_as_key, shift_text;
inline constinit lane_handle<3> uniform;
inline constinit lane_handle<4> gather_cell, gather_float, gather_integer;

// In functions/ranges/aggregate_steps.cpp.
inline constinit lane_handle<1> square, lone_factor, one_unless_blank, any_as_number, truth_as_number;
inline constinit lane_handle<2> sum_step, product_step, minimum_step, maximum_step, count_step, last_step,
    product_of_numbers, state_or_zero, snapped_sum, the_count, mean, root_of_mean, is_not_zero, is_odd_total;
inline constinit lane_handle<3> squared_distance_step;

// In functions/ranges/key_steps.cpp.
inline constinit lane_handle<1> successor, error_or_zero, text_id, to_15_digits;
inline constinit lane_handle<2> both, either, same, precedes, earlier_of, later_of, pair, last_shown_as, offset_of,
    as_criterion, as_criteria_see;
inline constinit lane_handle<3> place_by_column, dense_place;
inline constinit lane_handle<4> position_at;

// In functions/ranges/order_steps.cpp.
inline constinit lane_handle<1> fraction_of_quartile, place_below, place_above, digits_kept, number_or_greatest;
inline constinit lane_handle<2> lesser_number, greater_number;
inline constinit lane_handle<2> place_of_smallest, place_of_largest, midpoint, place_of_ranked;
inline constinit lane_handle<3> place_of_percentile, interpolated, average_rank;
inline constinit lane_handle<5> rank_from;
inline constinit lane_handle<6> percent_rank;

// In functions/ranges/digit_steps.cpp.
inline constinit lane_handle<2> bias_and_highest_bit, bias_less_lowest_bit, carry_from;
inline constinit lane_handle<3> digit, digit_of_square, less_product, sticky_remainder;

// In compile/sweep/table_steps.cpp.
inline constinit lane_handle<2> table_value;
inline constinit lane_handle<3> table_position;
inline constinit lane_handle<4> number_if_same, class_of;

}  // namespace filldown::ops
