#include "compile/example_lanes.hpp"

namespace filldown {

std::span<const cell> example_lanes::of(term value) {
    for (std::vector<term> waiting = {value}; !waiting.empty();) {
        const term next = waiting.back();
        const std::size_t before = waiting.size();
        const auto need = [&](term operand) {
            const step_kind kind = terms_[operand].kind;
            if ((kind == step_kind::call || kind == step_kind::carried) && !values_.contains(operand.index))
                waiting.push_back(operand);
        };
        if (!values_.contains(next.index)) {
            for (const std::uint32_t operand : terms_[next].operands()) need({operand});
            std::ranges::for_each(other_sources(next), need);
            if (waiting.size() > before) continue;
            compute(next);
        }
        waiting.pop_back();
    }
    return values_.at(value.index);
}

void example_lanes::compute(term value) {
    const step& made = terms_[value];
    std::vector<cell> results(count_, terms_.constant_value(value).value_or(cell()));
    cell given[most_parameters];
    const cell* columns[most_parameters] = {};
    for (std::size_t index = 0; index < made.operand_count; ++index) {
        if (const std::optional<cell> shared = shared_value({made.operand_steps[index]})) {
            given[index] = *shared;
        } else {
            columns[index] = values_.at(made.operand_steps[index]).data();
        }
    }
    for (std::size_t example = 0; made.kind == step_kind::call && example < count_; ++example) {
        for (std::size_t index = 0; index < made.operand_count; ++index) {
            if (columns[index] != nullptr) given[index] = columns[index][example];
        }
        results[example] = made.callee->scalar(given);
    }
    values_.emplace(value.index, std::move(results));
}

}  // namespace filldown
