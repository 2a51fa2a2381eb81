// Runs a lane program on the engine that suits it.
#pragma once

#include "engine/dispatcher.hpp"
#include "plan/lane_program.hpp"

namespace filldown {

/// Adds the types of what it stores to their buffers, and returns the engine that it used.
engine_choice execute(const lane_program& program, std::size_t rows, dispatcher& engines);

}  // namespace filldown
