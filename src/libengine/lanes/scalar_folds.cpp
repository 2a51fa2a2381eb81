// Finds the lane function of each fold.
#include "lanes/scalar_folds.hpp"

namespace filldown {

const function& step_of(fold_kind kind) {
    static const function* const steps[] = {
        &function_named("sum step"),     &function_named("product step"), &function_named("squared distance step"),
        &function_named("minimum step"), &function_named("maximum step"),
    };
    return *steps[static_cast<std::size_t>(kind)];
}

}  // namespace filldown
