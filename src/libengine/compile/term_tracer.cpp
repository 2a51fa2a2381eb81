#include "compile/term_tracer.hpp"

#include "functions/interpreter.hpp"
#include "support/scoped.hpp"

namespace filldown {
namespace {

/// A stand-in is a number near 1E+308 with a term's index in its low half. A constant that looks like one gets one.
constexpr std::uint64_t stand_in_bits = 0x7FE5'A5A5'0000'0000;

/// As bits, infinity and the NaNs that arithmetic makes lie among the numbers and the blanks.
constexpr type_set any_double = type_set(value_type::number) | value_type::blank;

}  // namespace

std::optional<cell> unless_number(term_builder& terms, term value, function_ref<cell(term)> assume) {
    if (const std::optional<cell> known = terms.constant_value(value)) return known;
    if (terms.types(value) == value_type::number) return std::nullopt;
    const cell taken = assume(terms.call(ops::zero_if_number, value));
    return taken.is_number() ? std::nullopt : std::optional(taken);
}

bool term_tracer::is_stand_in(cell value) { return (value.bits() & ~cell_bits::payload) == stand_in_bits; }

cell term_tracer::stand_in(term value) const {
    const std::optional<cell> known = terms_.constant_value(value);
    return known && !is_stand_in(*known) ? *known : cell::from_bits(stand_in_bits | value.index);
}

cell term_tracer::typed_stand_in(term value) {
    const std::optional<cell> other = unless_number(terms_, value, [&](term kind) { return assume(kind); });
    return stand_in(other ? terms_.constant(*other) : value);
}

operand term_tracer::as_list(const single& given) {
    const cell value = typed_stand_in(given.value);
    const bool is_reference = given.is_reference && assume(*given.is_reference) == cell(true);
    if (given.is_of_unknown_origin && !value.is_number() && !value.is_error()) throw untraceable();
    return is_reference ? operand(matrix(1, 1, value)) : value;
}

term term_tracer::term_of(cell value) { return is_stand_in(value) ? term{value.text_id()} : terms_.constant(value); }

operand term_tracer::run_body(context& here, const function& callee, std::span<const operand> arguments) {
    function body = callee;
    if (body.traced != nullptr) body.host = body.traced;
    const scoped<tracer*> tracing(current, this);
    return apply(here, body, arguments);
}

void term_tracer::count_step() {
    if (++steps_ > most_steps_) throw untraceable();
}

cell term_tracer::record(const function& callee, std::span<const cell> arguments) {
    if (std::ranges::none_of(arguments, is_stand_in)) {
        const cell result = callee.scalar(arguments.data());
        return is_stand_in(result) ? stand_in(terms_.constant(result)) : result;
    }
    count_step();
    if (callee.is(ops::raw_pick) && !is_stand_in(arguments[0])) return arguments[arguments[0].boolean() ? 1 : 2];
    term given[most_parameters];
    std::ranges::transform(arguments, given, [&](cell each) { return term_of(each); });
    const type_set types = callee.result == result_kind::boolean  ? value_type::boolean
                           : callee.result == result_kind::number ? number_or_error
                                                                  : any_double;
    return stand_in(terms_.add_call(callee, std::span(given, arguments.size()), types));
}

}  // namespace filldown
