// The lane functions that aggregates are made of; functions/aggregate.hpp says how they fit together.
#define FILLDOWN_LANE_SOURCE "functions/ranges/aggregate_steps.cpp"
#include "lanes/each_lane.hpp"

#include "lanes/folds-inl.hpp"

FILLDOWN_LANES_BEGIN
namespace {

word one_if(mask condition) { return select(condition, as_word(1), word(0)); }

word square(word value) {
    return select(is_number(value), to_word(real_from_bits(value) * real_from_bits(value)), value);
}
word one_unless_blank(word value) { return select(is_blank(value), value, as_word(1)); }
word any_as_number(word value) {
    return select(is_text(value) | is_boolean(value), one_if(value == as_word(true)), value);
}
word truth_as_number(word value) {
    return select(is_number(value) | is_boolean(value), one_if((value != 0) & (value != as_word(false))), value);
}

/// SUMPRODUCT skips a row of factors unless all are numbers, but any error among them counts.
word product_of_numbers(word left, word right) {
    const word product = to_word(real_from_bits(left) * real_from_bits(right));
    const word from_right = select(is_number(left) & is_number(right), product, select(is_number(right), left, right));
    return select(is_error(left), left, from_right);
}

real count_step(real count, word value) { return count + select(is_number(value), real(1), real(0)); }

word last_step(word last, word value) { return select(is_number(value), value, last); }

word state_or_zero(word state, word /*count*/) { return select(is_blank(state), word(0), state); }
word the_count(word /*state*/, word count) { return count; }
word mean(word state, real count) {
    return select(is_error(state), state, fail_if(count <= 0, error_code::div0, real_from_bits(state) / count));
}
word root_of_mean(word state, real count) {
    const word square = mean(state, count);
    return select(is_error(square), square, bits_of(sqrt(real_from_bits(square))));
}

word verdict(word state, mask holds) {
    return select(is_number(state), to_word(holds), select(is_blank(state), as_word(error_code::value), state));
}
word is_not_zero(word state, word /*count*/) { return verdict(state, state != 0); }
word is_odd_total(word state, word /*count*/) { return verdict(state, (to_integer(real_from_bits(state)) & 1) != 0); }

constexpr function rows[] = {
    building_block<sum_step>("sum step").giving(result_kind::any_value),
    building_block<product_step>("product step").giving(result_kind::any_value),
    building_block<squared_distance_step>("squared distance step").giving(result_kind::any_value),
    building_block<minimum_step>("minimum step").giving(result_kind::any_value),
    building_block<maximum_step>("maximum step").giving(result_kind::any_value),
    building_block<count_step>("count step").giving(result_kind::number),
    building_block<last_step>("last step").giving(result_kind::any_value),

    building_block<square>("square").giving(result_kind::any_value),
    building_block<one_unless_blank>("one unless blank").giving(result_kind::any_value),
    building_block<any_as_number>("any as number").giving(result_kind::any_value),
    building_block<truth_as_number>("truth as number").giving(result_kind::any_value),
    building_block<product_of_numbers>("product of numbers").giving(result_kind::any_value),

    building_block<state_or_zero>("state or zero").giving(result_kind::number),
    building_block<snapped_sum>("snapped sum").giving(result_kind::number),
    building_block<the_count>("the count").giving(result_kind::number),
    building_block<mean>("mean").giving(result_kind::number),
    building_block<root_of_mean>("root of mean").giving(result_kind::number),
    building_block<is_not_zero>("is not zero").giving(result_kind::boolean),
    building_block<is_odd_total>("is odd total").giving(result_kind::boolean),
};
const function_family family("Operators", rows);

}  // namespace
FILLDOWN_LANES_END
