// The engines that tests run on.
#pragma once

#include <optional>
#include <vector>

#include "filldown/engine.hpp"

namespace filldown::test {

/// Options that find the module in the build tree, and take nothing from the environment.
engine_options options_for(std::string name, bool strict = true);

const engine& cpu_engine();

/// Whether the module was built, and FILLDOWN_TEST_CPU_ONLY is not set.
bool has_vulkan();

/// The CPU engine, then the Vulkan engine if there is one: strict, with the validation layer on.
const std::vector<engine>& all_engines();

}  // namespace filldown::test
