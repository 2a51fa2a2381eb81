// Runs a host function's own body on stand-ins for terms, as functions/traced_number.hpp describes.
#pragma once

#include "compile/axis.hpp"
#include "compile/term_graph.hpp"
#include "functions/traced_number.hpp"

namespace filldown {

/// Thrown where a body or its arguments cannot be made into steps.
struct untraceable {};

/// What a value is assumed to be; nothing if that is a number, whichever it is.
std::optional<cell> unless_number(term_builder& terms, term value, function_ref<cell(term)> assume);

/// Follows one path through a body.
class term_tracer : public tracer {
protected:
    term_tracer(term_graph& terms, std::size_t most_steps) : terms_(terms), most_steps_(most_steps) {}
    ~term_tracer() = default;

    /// What a term is in the example, and so on this path.
    virtual cell assume(term value) = 0;

    static bool is_stand_in(cell value);
    cell stand_in(term value) const;
    /// One whose type the body may ask.
    cell typed_stand_in(term value);
    /// A single value, for a parameter that takes a range. An array of one is read as a cell would be.
    operand as_list(const single& given);
    term term_of(cell value);

    operand run_body(context& here, const function& callee, std::span<const operand> arguments);
    /// Throws `untraceable` past the most steps.
    void count_step();

    term_graph& terms_;
    std::size_t steps_ = 0;

private:
    cell record(const function& callee, std::span<const cell> arguments) final;
    cell decide(cell value) final { return assume(term_of(value)); }

    std::size_t most_steps_;
};

}  // namespace filldown
