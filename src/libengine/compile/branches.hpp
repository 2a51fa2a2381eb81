// Tells each operation of a plan which branches of IF and its like it is needed in.
#pragma once

#include "compile/plan.hpp"

namespace filldown {

/// Finds the innermost branch that holds every use of each step, as a compiler finds dominators.
void place_in_branches(plan& built);

}  // namespace filldown
