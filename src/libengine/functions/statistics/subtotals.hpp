// When SUBTOTAL is just another aggregate.
#pragma once

#include <span>

#include "functions/context.hpp"
#include "functions/function.hpp"

namespace filldown {

/// The function that SUBTOTAL passes these ranges to, if it skips none of their cells; otherwise null.
const function* plain_subtotal(const context& here, const operand& number, std::span<const area> ranges);

}  // namespace filldown
