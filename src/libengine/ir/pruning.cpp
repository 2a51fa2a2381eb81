#include "ir/pruning.hpp"

#include <utility>

#include "ir/primitive_rules.hpp"

namespace filldown {
namespace {

/// How many of its first operands are finite if its result is.
int operands_finite_with(const instruction& given) {
    switch (given.operation) {
        case opcode::add:
        case opcode::subtract:
        case opcode::multiply: return given.type == primitive_type::real ? 2 : 0;
        case opcode::divide:
        case opcode::square_root:
        case opcode::floor:
        case opcode::negate:
        case opcode::absolute:
        case opcode::flush: return 1;
        default: return 0;
    }
}

/// The instructions that are kept for their own sake.
std::vector<std::uint32_t> effects_of(std::span<const instruction> program) {
    /// Each names a stretch of straight code that fails the row unless the value is finite.
    struct checks {
        std::uint32_t by_own_guard = no_value, by_later_result = no_value;
        bool is_repeated = false;  ///< Of a guard: whether a later one checks the same.
    };
    std::vector<checks> checked(program.size());
    const auto checks_finite = [&](const instruction& given) {
        return given.operation == opcode::guard && program[given.a].operation == opcode::finite;
    };
    // A flush is finite just if its operand is.
    const auto value_checked_by = [&](const instruction& guard) {
        const std::uint32_t value = program[guard.a].a;
        return program[value].operation == opcode::flush ? program[value].a : value;
    };
    std::uint32_t stretch = 0;
    for (std::size_t index = program.size(); index-- > 0;) {
        const instruction& next = program[index];
        if (is_control(next.operation)) ++stretch;
        if (checks_finite(next))
            checked[index].is_repeated =
                std::exchange(checked[value_checked_by(next)].by_own_guard, stretch) == stretch;
        if (checked[index].by_own_guard != stretch && checked[index].by_later_result != stretch) continue;
        const int count = operands_finite_with(next);
        if (count > 0) checked[next.a].by_later_result = stretch;
        if (count > 1) checked[next.b].by_later_result = stretch;
    }

    std::vector<std::uint32_t> effects;
    for (std::uint32_t index = 0; index < program.size(); ++index) {
        const instruction& next = program[index];
        if (is_control(next.operation)) --stretch;
        const bool is_implied = checks_finite(next) && (checked[index].is_repeated ||
                                                        checked[value_checked_by(next)].by_later_result == stretch);
        if (writes_memory(next.operation) && !is_implied) effects.push_back(index);
    }
    return effects;
}

/// What has to be kept with an instruction, besides its operands.
struct companions {
    std::uint32_t opener = no_value;
    /// A chain: from a branch or a loop through its exit and its end, and from a variable through its writes.
    std::uint32_t next = no_value;
};

std::vector<companions> companions_in(std::span<const instruction> program) {
    std::vector<companions> found(program.size());
    std::uint32_t open = no_value;
    for (std::uint32_t index = 0; index < program.size(); ++index) {
        const opcode operation = program[index].operation;
        found[index].opener = open;
        if (opens_scope(operation)) {
            open = index;
        } else if (is_control(operation) || operation == opcode::write) {
            std::uint32_t& first = found[operation == opcode::write ? program[index].a : open].next;
            found[index].next = first;
            first = index;
        }
        if (closes_scope(operation)) open = found[open].opener;
    }
    return found;
}

}  // namespace

std::vector<instruction> pruned(std::span<const instruction> program) {
    const std::vector<companions> needed_with = companions_in(program);
    std::vector<std::uint32_t> places(program.size(), no_value), waiting = effects_of(program);
    const auto keep = [&](std::uint32_t index) {
        if (index != no_value && places[index] == no_value) waiting.push_back(index);
    };
    while (!waiting.empty()) {
        const std::uint32_t index = waiting.back();
        waiting.pop_back();
        if (places[index] != no_value) continue;
        places[index] = 0;
        for_each_operand(program[index], keep);
        keep(needed_with[index].opener);
        keep(needed_with[index].next);
    }

    std::vector<instruction> live;
    live.reserve(program.size());
    for (std::uint32_t index = 0; index < program.size(); ++index) {
        if (places[index] == no_value) continue;
        places[index] = static_cast<std::uint32_t>(live.size());
        for_each_operand(live.emplace_back(program[index]), [&](std::uint32_t& operand) { operand = places[operand]; });
    }
    return live;
}

}  // namespace filldown
