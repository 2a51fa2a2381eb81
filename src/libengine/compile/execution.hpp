// Runs a lane program on the engine that suits it.
#pragma once

#include "engine/dispatcher.hpp"
#include "functions/lane_program.hpp"
#include "support/row_set.hpp"

namespace filldown {

struct lowered_program;

/// About how long a device takes to compile one formula.
inline constexpr double fused_compile_seconds = 0.06;

/// Adds the types of what it stores to their buffers, and returns the engine that it used. That is chosen for the
/// `rows_to_come` in later calls too.
engine_choice execute(const lane_program& program, std::size_t rows, dispatcher& engines, std::size_t rows_to_come = 0);
void execute_on_cpu(const lane_program& program, std::size_t rows, const dispatcher& engines);

/// For `explain`: how the CPU would run a program that it has not met before, as "native code" or "blocks". A
/// recurrence is "interpreted" in place of blocks.
std::string_view form_on_cpu(std::size_t steps, std::size_t rows, bool is_recurrence = false);

// The parts of `execute`, for a kernel that is not the program's own.
/// `usual_work` is how many primitives a row usually executes, and `described` has the rows and the kernel.
engine_choice choose_engine(const lane_program& program, std::uint64_t usual_work, workload described,
                            dispatcher& engines);
/// `data` has the kernel's constants, arrays and stores. Returns whether it has added any rows to `failed`, which are
/// all the rows if the CPU cannot run code after all.
bool run_kernel(const engine_choice& chosen, const lane_program& data, const lowered_program& code, std::size_t rows,
                std::span<std::uint32_t> failed);
/// All the rows, or `only` some.
void run_blocks(const lane_program& program, std::size_t rows, const dispatcher& engines,
                const row_set* only = nullptr);

}  // namespace filldown
