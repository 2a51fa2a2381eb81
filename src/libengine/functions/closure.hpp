// Makes a lambda that keeps the variables around it.
#pragma once

#include "functions/interpreter.hpp"

namespace filldown {

/// REDUCE can chain millions of them, each kept by the next, so they are destroyed without recursion.
operand make_closure(const expression& definition, std::shared_ptr<const local_variable> captured);

}  // namespace filldown
