// How some runs over the same rows will be computed. Building a plan reads no cell and adds no text, so
// it can be kept and printed.
#pragma once

#include <absl/container/inlined_vector.h>

#include <list>
#include <string>

#include "compile/axis.hpp"
#include "compile/run.hpp"
#include "functions/binder/resolved_formula.hpp"

namespace filldown {

class executor;
struct operation;

struct plan_step {
    enum class action : std::uint8_t {
        constant,     ///< The cell whose bits are `immediate`.
        row,          ///< 0 in the first row, 1 in the second.
        fixed_cell,   ///< The cell at `place`.
        column,       ///< The cell at `place` in the first row, and so on down.
        carried,      ///< Likewise, where a recurrence computes those cells; `immediate` is the run.
        run_literal,  ///< Of the run that begins at `place`.
        random,       ///< The draw `immediate` of the call `source`, in that run.
        elements,     ///< Each element of the plan's `arrays[immediate]`.
        coercion,     ///< Of its operand, to the `parameter` kind `immediate`.
        checked,      ///< Its first operand, unless the second is an error in some row, which leaves all to the
                      ///< interpreter.
        lane_call,    ///< The draw of a random function is its last operand.
        operation,    ///< The plan's `operations[immediate]`. Its operands are the terms that it may ask for.
    };

    action does;
    std::uint64_t immediate = 0;
    address place;
    const function* callee = nullptr;
    const expression* source = nullptr;
    absl::InlinedVector<term, 8> operands;

    // Which of these it depends on follows from the rest.
    bool by_row = false, by_element = false, by_earlier_rows = false;

    bool operator==(const plan_step&) const = default;
};

struct argument {
    const expression* source;
    std::optional<moving_area> range;  ///< If it is a reference whose place is known.
    std::optional<single> one;         ///< If it is one value.
    std::optional<term> element;       ///< If it is an array that lane functions make of large ones.
    std::optional<term_array> cells;   ///< If it is a short array that varies by row.

    /// Whether it is the same in every row, so that the interpreter can compute it once.
    bool is_fixed() const { return range ? range->is_fixed() : !source->facts.varies_by_row; }
    /// A blank unless it is written as one.
    cell literal() const { return source->kind == expression_kind::literal ? source->value : cell(); }
    bool is_omitted() const { return source->kind == expression_kind::omitted; }
};

struct strategy {
    /// For `explain`, after the function's name.
    std::string_view description;
    /// Whether each row reads all of a range, so that the time is quadratic.
    bool scans = false;
    /// May give nothing, if the data does not suit it. The interpreter then takes over.
    std::optional<term> (*run)(executor&, const operation&) = nullptr;
    /// Whether each row is computed by itself, so that those which do not need the result can be left out.
    bool goes_row_by_row = run == nullptr;
};

/// A call that is computed for all the rows at once, and enters the lane program as a column.
struct operation {
    const expression* source;
    std::size_t run_index;
    range_mode read_mode;  ///< How its result is taken, if that is a range.
    std::vector<argument> arguments;
    /// Whether one of its ranges has cells that a recurrence has yet to compute.
    bool reads_scanned_cells = false;
    strategy chosen;

    // For an array formula that depends on the row; see compile/arrays/.
    /// The calls in it that consume such arrays, innermost first. It may be one itself.
    std::vector<operation> sites;
    /// The single values in it that vary by row, apart from those inside the sites' arrays.
    std::vector<argument> row_values;
    /// Whether it reads anything else that varies by row.
    bool reads_own_row = false;

    /// If only one branch of an IF or its like needs it: each such call around it, from the innermost, with the index
    /// of the branch.
    std::vector<std::pair<term, std::size_t>> branches;

    const function& callee() const { return *source->callee; }
    /// Whether a parameter that takes a range is given something that varies by row.
    bool has_moving_list() const;
};

struct plan {
    std::vector<plan_step> steps;
    std::vector<operation> operations;
    std::vector<argument> arrays;
    /// The value of each run, up to the first that gives arrays, and so has to be computed cell by cell.
    std::vector<term> results;
    bool is_recurrence = false;
    /// What the steps point into, for each run.
    std::list<resolved_formula> formulas;
    /// Likewise: copies of a call, each with one element in place of a constant array.
    std::list<expression> calls_for_elements;

    const plan_step& operator[](term value) const { return steps[value.index]; }
    /// In order, `last` and the steps that it is made from, as far as they pass a test.
    std::vector<term> steps_behind(term last, function_ref<bool(const plan_step&)> is_followed) const;
    /// Null unless the argument is the result of one.
    const operation* operation_of(const argument& given) const {
        const bool is_one = given.one && (*this)[given.one->value].does == plan_step::action::operation;
        return is_one ? &operations[(*this)[given.one->value].immediate] : nullptr;
    }
};

/// The runs share a sheet and an interval of rows, and each may read those before it. In a recurrence, each may also
/// read any of them in the rows above. What they have in common is computed once.
plan plan_runs(const book& source, std::span<const run> runs, bool is_recurrence);

/// What a shared part of a formula stands for; any other part is itself.
const expression& definition_of(const expression& part);

struct step_description {
    std::string text;
    const operation* call = nullptr;  ///< Null for the lane program.
};
/// The operations that one run needs, in order, and then its lane program.
std::vector<step_description> describe(const plan& planned, std::size_t run_index);
/// As in a formula; what the compiler put there itself has no name, and is described.
std::string_view written_name(const function* callee);

}  // namespace filldown
