// Calls the lambda that a function such as MAP or GROUPBY was given.
#pragma once

#include "functions/interpreter.hpp"

namespace filldown {

/// Empty if the result is an array or a lambda, which one cell of another array cannot hold.
inline std::optional<cell> one_value(context& here, const operand& result) {
    if (const cell* single = result.as_cell()) return *single;
    const grid cells = here.read(result);
    if (cells.size() > 1 || result.as_lambda() != nullptr) return std::nullopt;
    return cells[0];
}

/// Whether it can be called with this many arguments.
inline bool accepts(const lambda& callable, std::size_t count) {
    const expression& definition = *callable.definition;
    if (definition.kind == expression_kind::function_name)
        return count >= definition.callee->least_arguments && count <= definition.callee->most_arguments;
    const std::size_t parameters = definition.operands.size() - 1;
    const auto is_optional = [](const expression& declared) { return declared.value == cell(true); };
    return count <= parameters &&
           std::ranges::all_of(std::span(definition.operands).subspan(count, parameters - count), is_optional);
}

inline bool is_lambda_of(const operand& callable, std::size_t count) {
    return callable.as_lambda() != nullptr && accepts(*callable.as_lambda(), count);
}

}  // namespace filldown
