// What a command is. Each has a file of its own, which ends with a `command_entry`.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "cli/arguments.hpp"
#include "cli/invocation.hpp"

namespace filldown::cli {

enum class exit_status : int {
    done = 0,
    failed = 1,       ///< From any exception but a usage_failure.
    wrong_usage = 2,  ///< From a usage_failure.
    look_at_it = 3,   ///< Done, but with differences, or with cells that could not be computed.
};

struct command {
    std::string_view name;
    std::string_view synopsis;  ///< What follows the name: "INPUT -f 'NAME=FORMULA'... [-o OUTPUT]".
    std::string_view summary;   ///< One line, for the list of commands.
    std::string_view details;   ///< The rest of its --help, with examples, in lines of up to 100 characters.
    std::size_t least_operands = 0, most_operands = 0;
    std::vector<option> options;
    /// Options that several commands have.
    std::vector<option_group> shared_options;
    /// Whether it takes --engine, --report and the like.
    bool computes = true;
    /// Whether `explain` can run it.
    bool explainable = false;
    /// Whether an operand may begin with a minus sign.
    bool formula_operands = false;
    exit_status (*run)(invocation&) = nullptr;
};

/// Adds a command to the program, as a constant at the end of its file.
struct command_entry {
    explicit command_entry(command added);
};

}  // namespace filldown::cli
