// LET and LAMBDA, which give names to values.
#include <utility>

#include "functions/host.hpp"
#include "functions/interpreter.hpp"

namespace filldown {
namespace {

operand let(context& here, const expression& call) {
    const std::shared_ptr<const local_variable> outer = here.current.locals;
    for (std::size_t name = 0; name + 2 < call.operands.size(); name += 2) {
        operand value = evaluate(here, call.operands[name + 1]);
        here.current.locals = std::make_shared<const local_variable>(
            local_variable{call.operands[name].index, std::move(value), here.current.locals});
    }
    operand result = evaluate(here, call.operands.back());
    here.current.locals = outer;
    return result;
}

operand make_lambda(context& here, const expression& call) {
    return std::make_shared<const lambda>(lambda{&call, here.current.locals});
}

bool is_omitted(const operand& argument) { return argument.is_omitted(); }

constexpr function logical_rows[] = {
    {.name = "LET",
     .signature = "name1, value1, ..., calculation",
     .help = "Names values for use in a calculation.",
     .special = let},
    {.name = "LAMBDA",
     .signature = "[parameter1], ..., calculation",
     .help = "Makes a function.",
     .special = make_lambda},
};
const function_family logical("Logical", logical_rows);

constexpr function information_rows[] = {
    host<is_omitted>("ISOMITTED", "argument", "Whether a lambda's argument was left out.").taking(0, parameter::place),
};
const function_family information("Information", information_rows);

}  // namespace
}  // namespace filldown
