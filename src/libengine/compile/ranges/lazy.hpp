// Terms that know their workspace, so that an algorithm reads as arithmetic over columns.
#pragma once

#include <initializer_list>
#include <variant>

#include "compile/workspace.hpp"
#include "functions/handles.hpp"

namespace filldown::plans {

struct lazy {
    workspace* work;
    term value;

    operator term() const { return value; }
    bool may_be(value_type type) const { return work->types(value).has(type); }
    lazy coerced(parameter kind) const { return {work, work->coerced(value, kind)}; }

    slice stored(element_type type = element_type::cell) const { return work->materialize(value, type); }
    slice stored_positions() const { return stored(element_type::uint32); }
};

/// A lazy, or a constant.
struct lane_argument {
    lane_argument(lazy given) : held(given) {}
    template <std::convertible_to<cell> Constant>
    lane_argument(Constant given) : held(cell(given)) {}

    term in(workspace& work) const;

    std::variant<lazy, cell> held;
};

/// One of the arguments is a lazy.
lazy call(const function& callee, std::initializer_list<lane_argument> arguments);
template <class... Arguments>
lazy call(const lane_handle<sizeof...(Arguments)>& callee, const Arguments&... arguments) {
    return call(*callee, {arguments...});
}

inline lazy constant(workspace& work, cell value) { return {&work, work.constant(value)}; }
inline lazy row_index(workspace& work) { return {&work, work.row_index()}; }
inline lazy load(workspace& work, const slice& values) { return {&work, work.load(values)}; }
lazy gather(const slice& values, lazy position, lane_argument otherwise = cell());

inline lazy operator+(lazy left, lane_argument right) { return call(ops::add, left, right); }
inline lazy operator-(lazy left, lane_argument right) { return call(ops::subtract, left, right); }
inline lazy operator*(lazy left, lane_argument right) { return call(ops::multiply, left, right); }
inline lazy operator&(lazy left, lazy right) { return call(ops::both, left, right); }
inline lazy operator|(lazy left, lazy right) { return call(ops::either, left, right); }
inline lazy operator!(lazy condition) { return call(ops::negation, condition); }

// Unlike Excel's comparisons, these go by the bits, in the order of compute_engine::sort.
inline lazy same(lazy left, lane_argument right) { return call(ops::same, left, right); }
inline lazy precedes(lane_argument left, lane_argument right) { return call(ops::precedes, left, right); }
inline lazy earlier_of(lazy left, lane_argument right) { return call(ops::earlier_of, left, right); }
inline lazy later_of(lazy left, lane_argument right) { return call(ops::later_of, left, right); }
/// The next key in that order.
inline lazy successor(lazy key) { return call(ops::successor, key); }

inline lazy pick(lazy condition, lane_argument yes, lane_argument no) { return call(ops::if_else, condition, yes, no); }
inline lazy is_number(lazy value) { return call(ops::is_number, value); }
inline lazy is_error(lazy value) { return call(ops::is_error, value); }
/// Lets a rule that is written over any kind of value work on lazy ones.
struct lazy_calls {
    template <class... Values>
    static lazy call(const lane_handle<sizeof...(Values)>& callee, Values... arguments) {
        return plans::call(callee, arguments...);
    }
};

inline lazy lookup_key(lazy value) { return value.coerced(parameter::equated); }
/// `first` if that is an error.
lazy unless_error(lazy first, lane_argument otherwise);

/// Computes `transform` of each element.
slice transformed(workspace& work, const slice& values, function_ref<lazy(lazy)> transform,
                  element_type type = element_type::cell);

/// Enough for a thread to take, where each needs a few nanoseconds.
inline constexpr std::size_t host_grain = 4096;
/// Computes `element` of each index on the host's threads.
slice computed_on_host(std::size_t count, type_set types, function_ref<cell(std::size_t)> element);

}  // namespace filldown::plans
