// How the CPU engine calls a lane function over a block of rows.
#pragma once

#include <array>
#include <cstddef>

#include "value/cell.hpp"

namespace filldown {

/// No instruction set has more lanes. Blocks are padded to a multiple of it.
inline constexpr std::size_t widest_vector = 8;

struct block_values {
    const cell* cells;
    /// All ones, or zero for one vector that stands for every row.
    std::size_t row_mask;
    type_set types;
};

struct block_call {
    const block_values* arguments;
    cell* results;
    std::size_t rows;
    /// `rows` cells that a later block will touch. Fetching them here overlaps the wait for memory with this work.
    const cell* upcoming;
};

/// One call in a chain of shortcuts, which hand their results on in registers: see lanes/shortcut-inl.hpp.
struct chain_link {
    static constexpr std::size_t most_operands = 3;
    /// A chain takes this many rows, or a multiple.
    static constexpr std::size_t rows = 4 * widest_vector;
    /// Its real type names vectors, which only code for their instruction set may do.
    using form = void (*)();

    form run;
    /// These index the `block_values` of a program's steps.
    std::array<std::uint32_t, most_operands> operands;
    std::uint32_t result;
    bool is_stored = true, is_last = true;
};

/// A function's shortcut, for one instruction set.
struct shortcut {
    /// By the operand that the link before hands on; the last is for none.
    std::array<chain_link::form, chain_link::most_operands + 1> forms;
    /// False if the shortcuts do not hold for some row.
    bool (*run_chain)(const chain_link* first, const block_values* steps, std::size_t rows);
    /// It gives its first operand if that is a number, so a chain has only to check that.
    bool keeps_numbers;
};

}  // namespace filldown
