// What a function can ask about the cell that it is being evaluated for. Each thread has its own.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "functions/grid.hpp"
#include "value/text_pool.hpp"

namespace filldown {

struct excel_locale;
struct expression;
struct known_places;
struct precedent;
struct slice;
struct local_variable;

/// What only the calculation knows about other cells. Any thread may ask.
class calculation_view {
public:
    /// Whether the formulas in these cells have their values. If not, the calculation sees to them and tries again.
    virtual bool is_ready(const area& cells) = 0;
    /// The same, where only some `parts` of the cells will be read, which are costly to find.
    virtual bool are_parts_ready(const area& cells, function_ref<std::vector<area>()> /*parts*/) {
        return is_ready(cells);
    }
    /// With its "=".
    virtual std::optional<std::string> formula_text(address at) = 0;
    /// The array that spills from this cell.
    virtual std::optional<area> spill_from(address anchor) = 0;
    /// The parts of `cells` whose formulas call SUBTOTAL or AGGREGATE, which those functions skip.
    virtual std::vector<area> subtotals_in(const area& cells) = 0;

protected:
    ~calculation_view() = default;
};

/// An array may hold one long text a million times, so a loop over such texts has to watch the clock.
inline constexpr std::size_t long_text_bytes = 100;

/// What a range means where one value is wanted.
enum class range_mode : std::uint8_t {
    intersect,  ///< Its cell in the formula's row or column, as in formulas from before dynamic arrays.
    array,      ///< All of its cells, for an array of results.
};

class context {
public:
    /// Without a calculation, every cell is ready and none has a formula.
    explicit context(const book& source, calculation_view* view = nullptr);

    const book& workbook;
    calculation_view* const calculation;
    const excel_locale& locale() const;

    /// The formula's cell, or all the cells of an array formula.
    area caller;
    range_mode mode = range_mode::array;
    /// The values of `run_literal` expressions, and which of their rows is the caller's.
    std::span<const slice> run_literals;
    std::size_t run_row = 0;
    /// What `precedent` expressions stand for.
    const precedent* precedents = nullptr;
    /// What INDIRECT has made of its texts so far.
    std::shared_ptr<known_places> places;

    /// Set when a cell was read before it was ready. The result is then of no use, and so is anything derived from it.
    bool blocked = false;
    /// Set when the formula reached something that filldown cannot compute, to what that was. That part gives an
    /// error, and the rest of the formula goes on.
    std::string uncomputable;
    /// Set when a range with a picture was read. A picture's cell holds #VALUE!, so such a result may really be one.
    bool has_met_picture = false;
    void watch_for_picture(const operand& result) {
        if (has_met_picture) [[unlikely]]
            give_up_if_picture(result);
    }

    [[gnu::always_inline]] std::string_view text(cell stored) const {
        const std::string_view found = texts_.view(stored);
        if (found.size() > long_text_bytes) before_long_text();
        return found;
    }
    /// #VALUE! if it is longer than `longest_text`.
    cell make_text(std::string_view text) { return admits(text) ? writer_.add(text) : error_code::value; }
    /// The same for two parts, of which the first is a text of the pool.
    cell extend_text(std::string_view head, std::string_view tail);
    /// The same for a text as long as `model`, which `write` puts straight in its place.
    template <class Write>
    cell make_text_like(std::string_view model, const Write& write) {
        if (!admits(model)) return error_code::value;
        char* const bytes = writer_.take_space(model.size());
        write(bytes);
        return writer_.refer_to({bytes, model.size()});
    }
    /// The same without a copy, for a stretch of what `text` gave.
    [[gnu::always_inline]] cell part_of_text(std::string_view part) {
        return admits(part) ? writer_.refer_to(part) : error_code::value;
    }

    // Excel's coercions of a direct argument. Each gives the type that it names, or an error.
    cell to_number(cell given) const { return given.is_number() ? given : coerce_to_number(given); }
    cell to_boolean(cell given) const;
    cell to_text(cell given) { return given.is_text() ? given : coerce_to_text(given); }

    /// Excel's order: numbers (to 15 digits), then text, then booleans, with a blank as 0, "" or FALSE. Not for errors.
    int compare(cell left, cell right) const;

    /// Every read of cells goes through here. A union, or a lambda, reads as #VALUE!; an omitted argument as a blank.
    grid read(const operand& given);
    /// As `read`, where only some `parts` of a range will be looked at.
    void read_parts(const grid& cells, function_ref<std::vector<area>()> parts);
    /// One value: an array's first, or a range's cell by implicit intersection.
    cell read_single(const operand& given);
    /// Reads each area of a union or of a reference across sheets, or else the operand itself, until `visit` returns
    /// false.
    bool read_each(const operand& given, function_ref<bool(const grid&)> visit);

    using shared_value = std::pair<const expression*, operand>;
    /// The interpreter's own state.
    struct scope {
        std::shared_ptr<const local_variable> locals;
        std::uint32_t depth = 0;    ///< Of lambdas and names.
        std::uint32_t nesting = 0;  ///< Of calls.
        bool too_deep = false;
        std::uint64_t random_path = 0;  ///< Tells apart the draws of one RAND that is reached more than once.
        std::uint64_t random_step = 0;
        /// Those that are the same in every row last as long as the context, so it serves only one column.
        std::vector<shared_value> shared_values;
    } current;

private:
    static void before_long_text();
    /// No text has more units than bytes, so few need counting.
    bool admits(std::string_view text) const {
        return (text.size() <= longest_text && current.nesting == 0) || admits_once_counted(text);
    }
    bool admits_once_counted(std::string_view text) const;
    cell coerce_to_number(cell given) const;
    cell coerce_to_text(cell given);
    void note_read(const area& cells);
    void give_up_if_picture(const operand& result);

    text_pool& texts_;
    text_pool::writer writer_;
};

}  // namespace filldown
