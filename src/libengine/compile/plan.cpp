// Answers questions about a plan, and describes it.
#include "compile/plan.hpp"

#include <fmt/format.h>

#include "compile/strategies.hpp"

namespace filldown {

bool operation::has_moving_list() const {
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        if (!takes_one_value(callee().parameter_at(index)) && !arguments[index].is_fixed()) return true;
    }
    return false;
}

std::vector<term> plan::steps_behind(term last, function_ref<bool(const plan_step&)> is_followed) const {
    // Steps come after their operands, so one pass backwards finds them all.
    std::vector<bool> is_needed(last.index + 1);
    is_needed.back() = true;
    std::vector<term> found;
    for (std::uint32_t index = last.index + 1; index-- > 0;) {
        if (!is_needed[index] || !is_followed(steps[index])) continue;
        found.push_back({index});
        for (const term operand : steps[index].operands) is_needed[operand.index] = true;
    }
    std::ranges::reverse(found);
    return found;
}

std::vector<step_description> describe(const plan& planned, std::size_t run_index) {
    const term result = planned.results[run_index];
    std::vector<const operation*> calls;
    for (const term index : planned.steps_behind(result, [](const plan_step& /*any*/) { return true; })) {
        if (planned[index].does != plan_step::action::operation) continue;
        const operation& call = *calls.emplace_back(&planned.operations[planned[index].immediate]);
        // The two parts of a criterion such as ">="&A2 are never joined.
        for (const argument& given : call.arguments) {
            if (call.callee().plan == algorithm::conditional) std::erase(calls, joined_criterion_in(planned, given));
        }
    }

    std::vector<step_description> lines;
    for (const operation* each : calls) {
        const operation& call = *each;
        std::string text = fmt::format("{}: {}", written_name(call.source->callee), call.chosen.description);
        if (call.run_index == run_index && std::ranges::count(lines, text, &step_description::text) == 0)
            lines.push_back({std::move(text), &call});
    }
    lines.push_back({planned[result].by_earlier_rows ? "a recurrence, row by row on the CPU" : "one fused pass"});
    return lines;
}

const expression& definition_of(const expression& part) {
    return part.kind == expression_kind::shared ? definition_of(part.definition()) : part;
}

std::string_view written_name(const function* callee) {
    if (callee != nullptr && (!callee->has(trait::internal) || callee->is(ops::join))) return callee->name;
    return callee != nullptr && callee->is(ops::collated) ? "a comparison of texts" : "a part of the formula";
}

}  // namespace filldown
