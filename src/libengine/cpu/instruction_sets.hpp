// Which form of the lane functions this processor runs.
#pragma once

#include <string_view>

#include "functions/function.hpp"

namespace filldown::cpu {

instruction_set best_instruction_set();
instruction_set active_instruction_set();
/// For tests: any set up to the best.
void use_instruction_set(instruction_set chosen);

/// Of the best set: "AVX2", "AVX-512", "NEON".
std::string_view instruction_set_name();

}  // namespace filldown::cpu
