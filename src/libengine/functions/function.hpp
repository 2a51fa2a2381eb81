// A row of the function table, and the table itself.
#pragma once

#include <array>
#include <atomic>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "lanes/lane_forms.hpp"
#include "value/cell.hpp"

namespace filldown {

class context;
class operand;
struct cell_column;
struct expression;
struct function;
struct slice;

enum class parameter : std::uint8_t {
    // One value. Given an array, the function is applied to each of its cells.
    number,
    strict_number,  ///< A boolean is #VALUE!, as in the functions that came from the Analysis ToolPak.
    logical,
    text,
    equated,  ///< Any value, with text as a key that ignores letter case.
    ordered,  ///< Any value, with text as a key in collation order.
    any,      ///< Any value as it is, an error too.
    // Whatever is given.
    range,
    array,  ///< A range whose expression is an array formula even in an old file, as in SUMPRODUCT.
    place,  ///< A reference whose cells are not read, as in ROW.
    // Not written in the formula. These come first.
    random,
    epoch,
};

constexpr bool takes_one_value(parameter kind) { return kind <= parameter::any; }
constexpr bool is_hidden(parameter kind) { return kind >= parameter::random; }

enum class result_kind : std::uint8_t {
    number,  ///< Or an error; so are the next two.
    boolean,
    text,
    any_value,
    any_operand  ///< Perhaps an array, a reference or a lambda.
};

enum class trait : std::uint8_t {
    is_volatile,           ///< Recalculated every time.
    is_random,             ///< Gives another value each time that it is called.
    reads_caller,          ///< Depends on the formula's own cell, as ROW() does.
    reads_anywhere,        ///< May read, or refer to, cells outside its arguments: INDIRECT, OFFSET.
    numbers_lines,         ///< Gives a number for each row, or each column, of a reference.
    makes_references,      ///< Given arrays, it gives an array of references, as OFFSET does.
    takes_each_reference,  ///< It is applied to each reference of such an array.
    resizes_last_range,    ///< Its third argument gives only a corner, and has the size of its first, as in SUMIF.
    is_subtotal,           ///< SUBTOTAL and AGGREGATE pass over a cell that calls it.
    selects,               ///< A lane function that returns a later argument by its first. Only that one is evaluated.
    folds,  ///< A step of a fold, from a state and a value. It skips what is neither a number nor an error.
    last_shapes_kernel,  ///< A small constant as the last argument is compiled in, as an exponent is.
    internal,            ///< An operator or a building block: formulas cannot name it, and lists leave it out.
    usually_single,      ///< It may give a range or an array, but in most formulas it gives one value.
    gives_reference,     ///< Excel lets a call stand where only a reference may, as INDEX does in A1:INDEX(...).
    reads_clock,
    is_solver,                   ///< Excel searches for its result, and stops once it is near enough.
    rearranges,                  ///< It moves the values that it is given, and looks at none, as TRANSPOSE does.
    counts_places,               ///< Only the whole parts of its numbers matter, as in OFFSET.
    continues_as_range_expands,  ///< It goes on from an earlier cell's state; see functions/ranges/accumulated.hpp.
    follows_moving_range,        ///< The same, however its range moves; see functions/ranges/moving_measure.hpp.
    only_on_demand,              ///< It may throw, so it must not be called for a row whose IF takes another branch.
};

/// How the type of a call follows from the formula, where `result_kind` does not tell it. A number's unit says that it
/// is a date, a time or the like. See functions/binder/type_inference.hpp.
enum class typing : std::uint8_t {
    by_result,
    // Always that, or an array of it.
    number,
    boolean,
    text,
    date,
    datetime,
    time,
    // The operators.
    sum,
    difference,
    product,
    fraction,
    // A number, with a unit that follows from that of the sources.
    same_unit,   ///< MAX, ROUND
    mean,        ///< That of dates has a time.
    total,       ///< That of times is a duration, and that of dates no date.
    whole_part,  ///< INT
    remainder,   ///< MOD
    // Any value of the sources.
    choice,         ///< Columns keep their places, as in IF and FILTER.
    rearrangement,  ///< They do not, as in HSTACK.
    // A value from part of a table.
    table_column,     ///< VLOOKUP
    table_row,        ///< HLOOKUP
    table_cell,       ///< INDEX
    last_line,        ///< LOOKUP
    moved_reference,  ///< OFFSET
};

struct typing_rule {
    static constexpr int last_argument = 7;

    typing kind = typing::by_result;
    std::uint8_t sources = 0;  ///< A bit for each argument that the type comes from; none for all of them.

    constexpr bool has_source(std::size_t index, std::size_t count) const {
        if (sources == 0) return index < count;
        return (index < last_argument && (sources >> index & 1) != 0) ||
               (index + 1 == count && sources >> last_argument != 0);
    }
};

/// What the grammar of Excel's files (MS-XLSX 2.2.2) asks of a call's arguments. Each number is an argument's index.
struct argument_grammar {
    static constexpr std::uint8_t none = 255;

    std::uint8_t reference = none;        ///< It must be a reference.
    std::uint8_t references_from = none;  ///< So must this and all later ones, or the first of each pair.
    std::uint8_t pairs_from = none;       ///< This and all later ones come in pairs.
    std::uint8_t least_count = 0;         ///< Where that is more than the signature needs.
    std::uint8_t variable_step = 0;  ///< Every so many, from the first, is a new variable's name; the last never is.

    constexpr bool needs_reference(std::size_t index) const {
        return index == reference ||
               (index >= references_from && (index < pairs_from || (index - pairs_from) % 2 == 0));
    }
    constexpr bool has_half_a_pair(std::size_t count) const {
        return count > pairs_from && (count - pairs_from) % 2 != 0;
    }
};

/// How the engine's own code reaches a function; functions/handles.hpp has them all.
class function_handle {
public:
    const function& operator*() const {
        const function* row = row_.load(std::memory_order_acquire);
        return row != nullptr ? *row : build_table();
    }
    const function* operator->() const { return &**this; }
    operator const function&() const { return **this; }

private:
    friend class function_table;
    const function& build_table() const;

    mutable std::atomic<const function*> row_ = nullptr;
};

/// The handle of a lane function. The compiler holds its row and its callers to the number of arguments.
template <std::size_t Arity>
struct lane_handle : function_handle {
    /// For arguments that need no coercion.
    template <std::convertible_to<cell>... Cells>
    cell operator()(Cells... arguments) const;
};

inline constexpr std::size_t most_parameters = 10;

/// What computes a call of a function without lane forms for a whole run; see compile/ranges/.
enum class algorithm : std::uint8_t {
    none,
    aggregate,  ///< The row's `user_data` is an `aggregate`.
    sum_product,
    conditional,  ///< A `conditional_form`.
    count_blank,
    order,  ///< An `order_statistic`.
    vertical_lookup,
    horizontal_lookup,
    lookup,
    x_lookup,
    match,
    x_match,
    index,
    subtotal,
    join,
    row_number,
    column_number,
    row_count,
    column_count,
};
constexpr bool is_lookup(algorithm plan) { return plan >= algorithm::vertical_lookup && plan <= algorithm::x_match; }
constexpr bool gives_position(algorithm plan) { return plan == algorithm::match || plan == algorithm::x_match; }
constexpr bool plans_on_device(algorithm plan) { return plan != algorithm::none && plan < algorithm::subtotal; }

/// What a function makes of the cells of a long array, where its `algorithm` does not tell; see
/// functions/sparse_arrays.hpp.
enum class array_reading : std::uint8_t {
    other,
    numbers,       ///< It passes over whatever is neither a number nor an error.
    number_pairs,  ///< It passes over a pair of which either is such a cell.
    filter,
    unique,
    concatenation,
    delimited_join,
};

struct function : lane_forms {
    std::string_view name;
    /// "rate, nper, pv, [fv=0], [type=0]". Brackets mark what may be left out, "=" gives what stands for it then (a
    /// number, TRUE or FALSE), and a final "..." repeats.
    std::string_view signature;
    std::string_view help;

    std::array<parameter, most_parameters> parameters{};
    std::uint8_t parameter_count = 0;
    std::uint8_t repeated = 0;  ///< How many of the last parameters repeat.
    result_kind result = result_kind::any_operand;
    type_set other_types{};  ///< A text or a blank that a lane function may give although no argument is one.
    std::uint32_t traits = 0;
    argument_grammar grammar{};
    typing_rule type_rule{};

    // A function that has no lane forms has one of these bodies.
    operand (*host)(context&, std::span<const operand>) = nullptr;
    operand (*special)(context&, const expression& call) = nullptr;  ///< It evaluates its own arguments.
    expression (*rewrite)(expression call) = nullptr;                ///< It is another way to spell a formula.

    /// The host body in a loop over some rows, for a function from texts and other single values to one.
    void (*host_rows)(context&, const cell_column* arguments, std::span<const std::uint32_t> rows,
                      cell* results) = nullptr;
    /// The host body once more, over the numbers of functions/traced_number.hpp.
    operand (*traced)(context&, std::span<const operand>) = nullptr;

    /// An embedding program's function may also take arguments that have been evaluated, or whole columns.
    operand (*own_body)(context&, const function&, std::span<const operand>) = nullptr;
    slice (*columnwise)(context&, const function&, std::span<const slice> arguments, std::size_t rows) = nullptr;

    algorithm plan = algorithm::none;
    array_reading reading = array_reading::other;
    /// For a body or an algorithm that serves several rows.
    const void* user_data = nullptr;
    const function_handle* handle = nullptr;

    // Filled in by the table.
    std::string_view family;
    std::uint8_t hidden = 0, least_arguments = 0, most_arguments = 0;
    /// For each written parameter, what stands for it when the call ends before it; a blank if the signature gives
    /// nothing.
    std::array<cell, most_parameters> defaults{};

    constexpr bool has(trait wanted) const { return (traits >> static_cast<int>(wanted) & 1) != 0; }
    constexpr bool is(const function_handle& known) const { return handle == &known; }
    constexpr bool is_lane() const { return scalar != nullptr; }
    /// The kind of the argument written at `index`.
    constexpr parameter parameter_at(std::size_t index) const {
        index += hidden;
        if (index < parameter_count) return parameters[index];
        return repeated == 0 ? parameter::range
                             : parameters[parameter_count - repeated + (index - parameter_count) % repeated];
    }

    constexpr function with(trait added) const {
        function row = *this;
        row.traits |= 1U << static_cast<int>(added);
        return row;
    }
    constexpr function known_as(const function_handle& known) const {
        function row = *this;
        row.handle = &known;
        return row;
    }
    constexpr function saved_with(argument_grammar rules) const {
        function row = *this;
        row.grammar = rules;
        return row;
    }
    constexpr function planned_by(algorithm chosen) const {
        function row = *this;
        row.plan = chosen;
        return row;
    }
    constexpr function reading_arrays_as(array_reading kind) const {
        function row = *this;
        row.reading = kind;
        return row;
    }
    constexpr function rewritten_by(expression (*rewriter)(expression)) const {
        function row = *this;
        row.rewrite = rewriter;
        return row;
    }
    /// Narrows the result, so that what uses it need not coerce it.
    constexpr function giving(result_kind kind) const {
        function row = *this;
        row.result = kind;
        return row;
    }
    constexpr function also_giving(type_set types) const {
        function row = *this;
        row.other_types = types;
        return row;
    }
    /// `sources` are the indexes of the arguments that the type comes from; by default all.
    constexpr function typed(typing kind, std::initializer_list<int> sources = {}) const {
        function row = *this;
        row.type_rule = {kind};
        for (const int index : sources) row.type_rule.sources |= 1U << index;
        return row;
    }
    /// Changes one parameter, as from `range` to `array` or `place`.
    constexpr function taking(std::size_t index, parameter kind) const {
        function row = *this;
        row.parameters[index] = kind;
        return row;
    }
    /// Makes every `range` parameter an `array` one.
    constexpr function over_arrays() const {
        function row = *this;
        for (parameter& kind : row.parameters) kind = kind == parameter::range ? parameter::array : kind;
        return row;
    }
    /// Gives the kinds that repeat in place of the last parameter, as {range, any} in SUMIFS.
    constexpr function repeating(std::initializer_list<parameter> kinds) const {
        function row = *this;
        row.parameter_count -= row.repeated;
        row.repeated = static_cast<std::uint8_t>(kinds.size());
        for (const parameter kind : kinds) row.parameters[row.parameter_count++] = kind;
        return row;
    }
};

template <std::size_t Arity>
template <std::convertible_to<cell>... Cells>
cell lane_handle<Arity>::operator()(Cells... arguments) const {
    static_assert(sizeof...(Cells) == Arity);
    const cell given[] = {cell(arguments)...};
    return (*this)->scalar(given);
}

/// Adds rows to the table, as a constant at the end of a family's file. The forms of one lane function are merged.
class function_family {
public:
    function_family(std::string_view name, std::span<const function> rows);

private:
    friend class function_table;
    std::string_view name_;
    std::span<const function> rows_;
    const function_family* next_;
};

/// Fills in what a row's signature implies.
function completed(function row);

/// By its name in capitals, or null.
const function* find_function(std::string_view name);
/// The functions that formulas can name, in alphabetical order.
std::vector<const function*> public_functions();

}  // namespace filldown
