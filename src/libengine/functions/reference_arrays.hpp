// Arrays of references, which OFFSET and INDIRECT make from arrays: SUBTOTAL(9,OFFSET(A1:C1,{0;1;2},0)).
//
// No operand holds one. To most functions it is the array of the references' first cells. Those that take nothing but
// references, SUBTOTAL and the COUNTIF family, are applied to each reference in turn.
#pragma once

#include <span>

#include "formula/expression.hpp"
#include "functions/context.hpp"

namespace filldown {

/// Whether it is a call of OFFSET or INDIRECT.
bool makes_references(const expression& part);

/// Whether a call, whose arguments have these values, must be applied to each reference of an array.
bool has_array_of_references(const expression& call, std::span<const operand> arguments);

operand apply_to_each_reference(context& here, const expression& call, std::span<const operand> arguments);

}  // namespace filldown
