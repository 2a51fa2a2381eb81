// Hands operations on lazy values to their workspace.
#include "compile/ranges/lazy.hpp"
#include "functions/handles.hpp"
#include "support/parallel.hpp"

namespace filldown::plans {

term lane_argument::in(workspace& work) const {
    const lazy* computed = std::get_if<lazy>(&held);
    return computed != nullptr ? computed->value : work.constant(std::get<cell>(held));
}

lazy call(const function& callee, std::initializer_list<lane_argument> arguments) {
    const auto is_lazy = [](const lane_argument& each) { return std::holds_alternative<lazy>(each.held); };
    workspace& work = *std::get<lazy>(std::ranges::find_if(arguments, is_lazy)->held).work;
    term terms[most_parameters];
    std::ranges::transform(arguments, terms, [&](const lane_argument& each) { return each.in(work); });
    return {&work, work.apply(callee, std::span(terms, arguments.size()))};
}

lazy gather(const slice& values, lazy position, lane_argument otherwise) {
    return {position.work, position.work->gather(values, position, otherwise.in(*position.work))};
}

lazy unless_error(lazy first, lane_argument otherwise) {
    if (!first.may_be(value_type::error)) return {first.work, otherwise.in(*first.work)};
    // The result is not taken to have the other types of `first`, which would cost a coercion.
    return pick(is_error(first), call(ops::error_or_zero, first), otherwise);
}

slice transformed(workspace& work, const slice& values, function_ref<lazy(lazy)> transform, element_type type) {
    const auto each_element = work.over(values.count);
    return transform(load(*each_element, values)).stored(type);
}

slice computed_on_host(std::size_t count, type_set types, function_ref<cell(std::size_t)> element) {
    slice results = slice::allocate(element_type::cell, count, buffer::residence::mirrored);
    results.storage->add_types(types);
    const std::span<cell> cells = results.edit();
    parallel_for(count, host_grain, [&](std::size_t index, std::size_t last) {
        for (; index < last; ++index) cells[index] = element(index);
    });
    return results;
}

}  // namespace filldown::plans
