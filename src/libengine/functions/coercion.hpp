// Which lane function coerces a value for each kind of parameter.
#pragma once

#include "functions/function.hpp"

namespace filldown {

/// For `number`, `strict_number` or `logical`. One that allows for text also takes a table of text_pool::readings.
inline const function& coercion_to(parameter kind, bool allows_text) {
    static const function* const coercions[][2] = {
        {&function_named("N"), &function_named("text as number")},
        {&function_named("as strict number"), &function_named("text as strict number")},
        {&function_named("as logical"), &function_named("text as logical")},
    };
    return *coercions[static_cast<std::size_t>(kind)][allows_text ? 1 : 0];
}

}  // namespace filldown
