// The lane functions of order statistics. A place counts sorted numbers from 0, and may lie between two.
#define FILLDOWN_LANE_SOURCE "functions/ranges/order_steps.cpp"
#include "functions/lane-inl.hpp"

FILLDOWN_LANES_BEGIN
namespace {

// The steps of a sorting network. They take words, since they get only numbers and so need no tests.
word number_or_greatest(word value) {
    return select(is_number(value), value, bits_of(real(std::numeric_limits<double>::max())));
}
word lesser_number(word left, word right) { return bits_of(min(real_from_bits(left), real_from_bits(right))); }
word greater_number(word left, word right) { return bits_of(max(real_from_bits(left), real_from_bits(right))); }

// The count comes after the function's own argument, since an error in that wins over one among the numbers.
real place_of_smallest(real k, real count) { return require((k >= 1) & (k <= count), floor(k) - 1); }
real place_of_largest(real k, real count) { return require((k >= 1) & (k <= count), count - ceil(k)); }

real place_of_percentile(real fraction, real count, mask exclusive) {
    const real place = select(exclusive, fraction * (count + 1) - 1, fraction * (count - 1));
    return require((fraction >= 0) & (fraction <= 1) & (place >= 0) & (place <= count - 1), place);
}

real fraction_of_quartile(real quartile) { return floor(quartile) / 4; }
real place_below(real place) { return floor(place); }
real place_above(real place) { return ceil(place); }

real interpolated(real place, real lower, real upper) { return lower + (place - floor(place)) * (upper - lower); }
real midpoint(real lower, real upper) {
    return select(is_finite(lower + upper), (lower + upper) / 2, lower / 2 + upper / 2);
}

// In ascending order a rank follows the numbers below; in descending order, it precedes those that are not above.
real place_of_ranked(real passed, mask ascending) { return select(ascending, passed, passed - 1); }
word rank_from(real number, real count, mask ascending, real passed, word found) {
    return fail_if(found != bits_of(number), error_code::na, select(ascending, passed, count - passed) + 1);
}
real average_rank(real rank, real reversed_rank, real count) { return (rank + (count + 1 - reversed_rank)) / 2; }

/// `lower` and `upper` are the sorted numbers either side of the `below` that are less than `number`.
word percent_rank(real number, real count, real below, word lower, word upper, mask exclusive) {
    const real low = real_from_bits(lower), high = real_from_bits(upper);
    const mask is_found = upper == bits_of(number);
    const real place = select(is_found, below, below - 1 + (number - low) / (high - low));
    const real fraction =
        select(exclusive, (place + 1) / (count + 1), select(count == 1, real(1), place / (count - 1)));
    return fail_if(!(is_found | (is_number(lower) & is_number(upper))), error_code::na, fraction);
}

real digits_kept(real significance) { return require(significance >= 1, floor(significance)); }

constexpr function rows[] = {
    building_block<number_or_greatest>(ops::number_or_greatest).giving(result_kind::number),
    building_block<lesser_number>(ops::lesser_number).giving(result_kind::number),
    building_block<greater_number>(ops::greater_number).giving(result_kind::number),
    building_block<place_of_smallest>(ops::place_of_smallest).giving(result_kind::number),
    building_block<place_of_largest>(ops::place_of_largest).giving(result_kind::number),
    building_block<place_of_percentile>(ops::place_of_percentile).giving(result_kind::number),
    building_block<fraction_of_quartile>(ops::fraction_of_quartile).giving(result_kind::number),
    building_block<place_below>(ops::place_below).giving(result_kind::number),
    building_block<place_above>(ops::place_above).giving(result_kind::number),
    building_block<interpolated>(ops::interpolated).giving(result_kind::number),
    building_block<midpoint>(ops::midpoint).giving(result_kind::number),
    building_block<place_of_ranked>(ops::place_of_ranked).giving(result_kind::number),
    building_block<rank_from>(ops::rank_from).giving(result_kind::number),
    building_block<average_rank>(ops::average_rank).giving(result_kind::number),
    building_block<percent_rank>(ops::percent_rank).giving(result_kind::number),
    building_block<digits_kept>(ops::digits_kept).giving(result_kind::number),
};
const function_family family("Operators", rows);

}  // namespace
FILLDOWN_LANES_END
