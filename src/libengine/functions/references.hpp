// The areas that an operand refers to.
#pragma once

#include "functions/operand.hpp"

namespace filldown {

/// Empty if it is no reference.
inline area_list areas_of(const operand& given) {
    if (const area* single = given.as_area()) return {*single};
    return given.as_area_list() != nullptr ? *given.as_area_list() : area_list();
}

}  // namespace filldown
