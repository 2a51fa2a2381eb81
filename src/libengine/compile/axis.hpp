// What a formula is lowered to, and the axis along which that is done.
#pragma once

#include <map>
#include <variant>

#include "compile/term_builder.hpp"
#include "formula/expression.hpp"
#include "functions/context.hpp"

namespace filldown {

/// A range as the first lane sees it. An edge that moves goes down one row with each lane.
struct moving_area {
    area first;
    bool top_moves = false, bottom_moves = false;

    bool is_fixed() const { return !top_moves && !bottom_moves; }
    bool slides() const { return top_moves && bottom_moves; }
    area in_lane(std::int32_t lane) const {
        return {first.sheet, first.first_row + (top_moves ? lane : 0), first.first_column,
                first.last_row + (bottom_moves ? lane : 0), first.last_column};
    }
    bool operator==(const moving_area&) const = default;
};

/// One value in each lane.
struct single {
    term value;
    /// Where it is a cell's, which an aggregate coerces otherwise than a computed one. Nothing if it never is.
    std::optional<term> is_reference;
    /// It may be either, and no term tells which.
    bool is_of_unknown_origin = false;

    bool operator==(const single&) const = default;
};

/// An array that is unrolled into a term for each of its cells.
struct term_array {
    std::size_t rows, columns;
    std::vector<term> cells;  ///< Row by row.
    /// Where the range that it came from begins, so that the work on each cell can be done along with that cell's.
    address corner;
    bool is_reference = false;

    bool is_single() const { return rows == 1 && columns == 1; }
    /// More than a row of a model or a short window reads.
    bool is_long() const { return rows > 32 || columns > 32; }
    address place_of(std::size_t index) const {
        return area::of(corner).part(index / columns, index % columns, 1, 1).corner();
    }
    /// As grid::broadcast.
    term broadcast(std::size_t row, std::size_t column, term_builder& terms) const {
        if (rows == 1) row = 0;
        if (columns == 1) column = 0;
        return row < rows && column < columns ? cells[row * columns + column] : terms.constant(error_code::na);
    }
};

/// An array that is too large to unroll: one term stands for each of its elements.
struct each_element {
    term value;
};

/// What only the interpreter can tell.
struct opaque {};

struct lowered {
    const expression* source;
    /// An operand is the same in every lane, and is never a reference to one area.
    std::variant<opaque, operand, moving_area, single, term_array, each_element> form;

    template <class Form>
    const Form* as() const {
        return std::get_if<Form>(&form);
    }
    bool is_omitted() const { return as<operand>() != nullptr && as<operand>()->is_omitted(); }
};

/// What the consumer of a value will make of it.
struct demand {
    /// How it takes a range. Only a parameter for one value ever intersects one.
    range_mode mode = range_mode::array;
    /// Whether an array here would make the whole formula give one.
    bool expects_one_value = false;
    /// Whether it asks where a reference is, and not what its cells hold.
    bool needs_place = false;

    bool operator==(const demand&) const = default;
    template <class Hash>
    friend Hash AbslHashValue(Hash hash, demand hashed) {
        return Hash::combine(std::move(hash), hashed.mode, hashed.expects_one_value, hashed.needs_place);
    }
};

/// What a range is unrolled for, which bounds the size at which that pays.
enum class unrolling : std::uint8_t { elementwise, aggregate, weighted_sum, sorting };

struct aggregate;
/// An aggregate under way, as terms.
struct term_tally {
    term state, count, last;
};
/// By an aggregate and the first line of a range, its tally after each line, so that a range that grows is read once.
using running_tallies = std::map<std::tuple<const aggregate*, area, bool>, std::vector<term_tally>>;

/// The rows of a run, or the scenarios of a sweep. It says what a reference is along them, and how a function
/// without lane forms is called; it knows none of Excel's rules.
class axis {
public:
    virtual term_builder& terms() = 0;
    /// Aimed at the first lane's cell.
    virtual const context& here() const = 0;
    /// How many rows further down the last lane's cell is; nothing if all the lanes stand in one cell.
    virtual std::optional<std::int32_t> last_row_offset() const = 0;

    /// The cell `first` in every lane or, if it `moves`, in the first, with the one below it in the next.
    virtual term cell_at(address first, bool moves) = 0;
    virtual term run_literal(std::uint32_t index) = 0;
    /// The n-th random number that a call draws.
    virtual term random_draw(const expression& call, std::size_t draw) = 0;
    virtual bool can_unroll(const moving_area& range, unrolling purpose) = 0;
    /// The top rows of a fixed range, below which it is known to be blank.
    virtual area used_part(const area& cells) const { return cells; }
    virtual running_tallies* tallies() { return nullptr; }
    /// A term that stands for each element of a range or an array, if the axis has such terms.
    virtual std::optional<term> elements_of(const lowered& array) = 0;

    /// `value`, for code that is right only in the lanes in which `outcome` is no error; the axis sees to the others.
    /// It gives the error itself if it assumes that there is one.
    virtual term unless_failed(term value, term outcome) = 0;

    /// The value of a call, if it is the same in every lane.
    virtual std::optional<lowered> fold(const expression& call, std::span<const lowered> arguments, demand wanted) = 0;
    /// A call that does not come down to lane functions.
    virtual lowered call(const expression& call, std::vector<lowered> arguments, demand wanted) = 0;
    /// A part that the lowering cannot look into.
    virtual lowered interpret(const expression& part, demand wanted) = 0;

    // An axis may assume that a term has some value, and then lower the call around it again for its other values.
    virtual lowered on_each_path(const expression& /*call*/, demand /*wanted*/, function_ref<lowered()> lower) {
        return lower();
    }
    virtual std::optional<cell> assumed_condition(const expression& /*call*/, term /*condition*/) { return {}; }
    /// How many are being made.
    virtual std::size_t assumptions() const { return 0; }
    /// How many of the parts that are being lowered are evaluated in only some lanes.
    std::size_t open_branches = 0;

    /// The terms made since the last call belong with this cell, or with the formula's own.
    virtual void credit(std::optional<address> /*origin*/) {}

protected:
    ~axis() = default;
};

}  // namespace filldown
