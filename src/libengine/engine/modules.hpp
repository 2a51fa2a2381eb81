// Finds and loads engine modules. Each function throws engine_failure with the reason if it cannot.
#pragma once

#include <string>
#include <vector>

#include "filldown/engine.hpp"
#include "filldown/module.hpp"
#include "value/buffer.hpp"

namespace filldown {

/// A module is never unloaded.
const module_description& load_module(const std::string& name, const engine_options& options);

engine_pointer start_engine(const std::string& name, const engine_options& options, bool allow_software);

/// "vulkan" and every other module that is there, in alphabetical order.
std::vector<std::string> module_names(const engine_options& options);

}  // namespace filldown
