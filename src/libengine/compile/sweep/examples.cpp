#include "compile/sweep/examples.hpp"

#include "compile/sweep/host_calls.hpp"

namespace filldown {
namespace {

constexpr std::size_t most_example_values = 1 << 27;

}  // namespace

std::vector<term> example_scenarios::other_sources(term value) const {
    const host_call* call = model_.host_call_of(value);
    return call != nullptr ? terms_of(*call) : std::vector<term>();
}

void example_scenarios::compute(term value) {
    if (values_.size() * size() > most_example_values)
        throw not_vectorizable(model_.origins.back(), "too much of the model decides which way it goes");
    const host_call* call = model_.host_call_of(value);
    if (call == nullptr) return example_lanes::compute(value);
    context here(model_.workbook);
    for (std::size_t example = 0; example < size(); ++example) {
        const auto value_of = [&](term argument) {
            const std::optional<cell> shared = shared_value(argument);
            return shared ? *shared : values_.at(argument.index)[example];
        };
        call_once(*call, here, value_of,
                  [&](std::size_t index, cell result) { values_[call->results.cells[index].index].push_back(result); });
    }
}

std::optional<cell> example_scenarios::shared_value(term operand) const {
    if (model_.terms[operand].kind == step_kind::table) return std::bit_cast<cell>(tables_.entries_of(operand));
    return example_lanes::shared_value(operand);
}

}  // namespace filldown
