// Functions that make, move and measure references.
#include "functions/references.hpp"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "format/locale.hpp"
#include "formula/spelling.hpp"
#include "functions/binder/binder.hpp"
#include "functions/host.hpp"
#include "functions/interpreter.hpp"
#include "store/book.hpp"
#include "support/trimmed.hpp"
#include "value/unicode.hpp"
#include "value/whole_number.hpp"

namespace filldown {

/// Models build the same few texts in thousands of cells, and parsing one takes longer than the rest of the formula.
struct known_places {
    static constexpr std::size_t most_in_sheet = 4096;

    /// A range as it is, a name, or nothing if the text is no place.
    using meaning = std::variant<std::optional<expression>, area>;
    /// By the sheet that asks, and then by the text.
    absl::flat_hash_map<std::int32_t, absl::flat_hash_map<std::string, meaning>> by_sheet;
};

namespace {

operand from_areas(area_list areas) { return areas.size() == 1 ? operand(areas[0]) : operand(std::move(areas)); }

operand union_of(const operand& left, const operand& right) {
    if (!left.is_reference() || !right.is_reference()) return error_in(left.is_reference() ? right : left);
    area_list areas = areas_of(left);
    for (const area& added : areas_of(right)) areas.push_back(added);
    if (std::ranges::any_of(areas, [&](const area& each) { return each.sheet != areas[0].sheet; }))
        return error_code::value;
    return areas;
}

operand range_between(const operand& left, const operand& right) {
    operand both = union_of(left, right);
    const area_list* areas = both.as_area_list();
    if (areas == nullptr) return both;
    return std::accumulate(areas->begin(), areas->end(), areas->front(),
                           [](const area& all, const area& each) { return all.joined(each); });
}

operand intersection_of(const operand& left, const operand& right) {
    if (operand both = union_of(left, right); !both.is_reference()) return both;
    area_list common;
    for (const area& one : areas_of(left)) {
        for (const area& other : areas_of(right)) {
            if (one.intersects(other)) common.push_back(one.intersection(other));
        }
    }
    return common.empty() ? error_code::null : from_areas(std::move(common));
}

/// The cell of a range is a reference still, so that CELL or ROW can ask where it is.
operand single(context& here, const operand& given) {
    if (given.as_area() == nullptr) return here.read_single(given);
    const std::optional<area> crossed = implicit_intersection(*given.as_area(), here.caller.corner());
    return crossed ? operand(*crossed) : error_code::value;
}

operand spill_of(context& here, const operand& anchor) {
    const area* cells = anchor.as_area();
    if (cells == nullptr) return error_in(anchor);
    here.read(area::of(cells->corner()));
    const std::optional<area> spill =
        here.calculation != nullptr ? here.calculation->spill_from(cells->corner()) : std::nullopt;
    return spill && cells->is_single() ? operand(*spill) : error_code::ref;
}

template <bool OfRows>
operand numbers_of(context& here, const operand& given) {
    const area* cells = given.is_omitted() ? &here.caller : given.as_area();
    if (cells == nullptr) return given.is_reference() ? error_code::ref : error_in(given);
    const std::int32_t first = (OfRows ? cells->first_row : cells->first_column) + 1;
    const std::size_t count = OfRows ? cells->rows() : cells->columns();
    if (count == 1 || here.mode == range_mode::intersect) return first;
    if (!matrix::fits(count, 1)) return error_code::num;
    matrix numbers(OfRows ? count : 1, OfRows ? 1 : count);
    std::iota(numbers.cells.begin(), numbers.cells.end(), first);
    return numbers;
}

template <bool OfRows>
cell count_of(context& here, const operand& given) {
    if (const area* cells = given.as_area()) return OfRows ? cells->rows() : cells->columns();
    if (given.is_reference()) return error_code::ref;
    const grid values = here.read(given);
    if (given.as_matrix() == nullptr && values[0].is_error()) return values[0];
    return OfRows ? values.rows() : values.columns();
}

cell count_areas(const operand& given) { return given.is_reference() ? cell(areas_of(given).size()) : error_in(given); }

/// The first and last of `length` rows or columns from `start`, backwards if it is negative.
std::optional<std::pair<std::int32_t, std::int32_t>> extent(std::int64_t start, std::int64_t length,
                                                            std::int64_t limit) {
    const std::int64_t first = length > 0 ? start : start + length + 1, last = length > 0 ? start + length - 1 : start;
    if (length == 0 || first < 0 || last >= limit) return std::nullopt;
    return std::pair(first, last);
}

/// Truncated, but a fraction of one counts as one.
std::int64_t length_of(std::optional<double> given, std::size_t otherwise) {
    if (!given) return static_cast<std::int64_t>(otherwise);
    return *given == 0 ? 0
                       : static_cast<std::int64_t>(std::copysign(std::clamp(std::abs(*given), 1.0, 0x1p53), *given));
}

operand offset(context& here, const operand& origin, std::int64_t down, std::int64_t right,
               std::optional<double> height, std::optional<double> width) {
    const area* from = origin.as_area();
    if (from == nullptr) return error_in(origin);
    const auto rows =
        extent(from->first_row + down, length_of(height, from->rows()), here.workbook.sheets[from->sheet].row_limit);
    const auto columns = extent(from->first_column + right, length_of(width, from->columns()), excel_columns);
    if (!rows || !columns) return error_code::ref;
    return area{from->sheet, rows->first, columns->first, rows->second, columns->second};
}

/// As "R[1]C2" for the German "Z(1)S2". A sheet's name stays as it is.
std::string in_english_r1c1(std::string_view text, const excel_locale& locale) {
    std::string english(text);
    for (std::size_t index = text.rfind('!') + 1; index < text.size(); ++index) {
        if (const std::size_t which = locale.words.r1c1.find(ascii_upper(text[index])); which != text.npos)
            english[index] = united_states.words.r1c1[which];
    }
    return english;
}

known_places::meaning meaning_of(context& here, std::string_view text, bool is_a1) {
    const address origin = here.caller.corner();
    // "R[1]C", "[price]" and "Sales[@price]" mean something else in each cell.
    if (!is_a1) {
        const auto place = parse_place(in_english_r1c1(text, here.locale()), here.workbook, origin, notation::r1c1);
        return place ? place : parse_place(text, here.workbook, origin, notation::r1c1);
    }
    if (trimmed(text).starts_with('[') || text.find("![") != std::string_view::npos)
        return parse_place(text, here.workbook, origin, notation::a1);
    if (!here.places) here.places = std::make_shared<known_places>();
    auto& known = here.places->by_sheet[origin.sheet];
    if (const auto found = known.find(absl::string_view(text.data(), text.size())); found != known.end())
        return found->second;

    const std::optional<expression> place = parse_place(text, here.workbook, origin, notation::a1);
    const bool is_range = place && place->kind == expression_kind::reference && place->index == 0 &&
                          place->target.first_sheet == place->target.last_sheet;
    known_places::meaning meant = place;
    if (is_range) meant = here.workbook.resolve(place->target, origin);
    if ((is_range || !place || place->kind == expression_kind::name) && known.size() < known_places::most_in_sheet)
        known.emplace(std::string(text), meant);
    return meant;
}

operand indirect(context& here, std::string_view text, bool is_a1) {
    const known_places::meaning meant = meaning_of(here, text, is_a1);
    if (const area* cells = std::get_if<area>(&meant)) return *cells;
    const auto& place = std::get<std::optional<expression>>(meant);
    operand found = place ? evaluate(here, *place) : operand();
    return found.is_reference() ? found : error_code::ref;
}

/// The brackets of "[Book1]Sheet1" call for no quotes.
std::string sheet_prefix(std::string_view name) {
    const std::size_t book_end = name.starts_with('[') ? name.find(']') + 1 : 0;
    const auto is_plain = [](std::string_view part) { return part.empty() || quoted_sheet_name(part) == part; };
    const bool is_bare = is_plain(name.substr(book_end)) && (book_end == 0 || is_plain(name.substr(1, book_end - 2)));
    return (is_bare ? std::string(name) : quoted_sheet_name(name)) + "!";
}

cell address_text(context& here, double row_number, double column_number, std::optional<std::int64_t> anchoring,
                  std::optional<bool> is_a1, std::optional<std::string_view> sheet_name) {
    const std::int64_t row = whole_number(row_number), column = whole_number(column_number);
    const std::int64_t kind = anchoring.value_or(1);
    const bool fixes_row = kind <= 2, fixes_column = kind % 2 == 1, uses_letters = is_a1.value_or(true);
    const auto is_valid = [&](std::int64_t index, bool is_fixed, std::int64_t limit) {
        return is_fixed || uses_letters ? index >= 1 && index <= limit : std::abs(index) < limit;
    };
    const std::int32_t row_limit = here.workbook.sheets[here.caller.sheet].row_limit;
    if (kind < 1 || kind > 4 || !is_valid(row, fixes_row, row_limit) || !is_valid(column, fixes_column, excel_columns))
        return error_code::value;

    const std::string sheet = sheet_name ? sheet_prefix(*sheet_name) : "";
    if (uses_letters) {
        return here.make_text(fmt::format("{}{}{}{}{}", sheet, fixes_column ? "$" : "",
                                          column_name(static_cast<std::int32_t>(column - 1)), fixes_row ? "$" : "",
                                          row));
    }
    const std::string_view marks = here.locale().words.r1c1;
    const auto part = [&](std::int64_t index, bool is_fixed) {
        return is_fixed ? std::to_string(index) : index == 0 ? "" : fmt::format("{}{}{}", marks[2], index, marks[3]);
    };
    return here.make_text(
        fmt::format("{}{}{}{}{}", sheet, marks[0], part(row, fixes_row), marks[1], part(column, fixes_column)));
}

operand formula_text(context& here, const operand& given) {
    if (given.as_area() == nullptr) return error_in(given, error_code::na);
    return map_formulas(here, *given.as_area(), [&](const std::optional<std::string>& text) {
        return text ? here.make_text(*text) : error_code::na;
    });
}

cell hyperlink(context& here, cell link, std::optional<cell> label) {
    return link.is_error() ? link : label ? *label : here.to_text(link);
}

constexpr function two_places(function row) {
    return row.taking(0, parameter::place).taking(1, parameter::place).with(trait::internal);
}

constexpr function reference_operator_rows[] = {
    two_places(host<range_between>("range", "left, right", "").typed(typing::choice).known_as(ops::range)),
    two_places(host<union_of>("union", "left, right", "").typed(typing::choice).known_as(ops::union_of)),
    two_places(
        host<intersection_of>("intersection", "left, right", "").typed(typing::choice).known_as(ops::intersection)),
};
const function_family reference_operator_family("Operators", reference_operator_rows);

constexpr function reference_rows[] = {
    host<single>("SINGLE", "value", "The @ operator: a range's cell in the formula's row or column.")
        .typed(typing::choice)
        .known_as(ops::single)
        .with(trait::usually_single)
        .with(trait::gives_reference)
        .with(trait::reads_caller)
        .over_arrays(),
    host<spill_of>("ANCHORARRAY", "reference", "The # operator: the range that a cell spills into.")
        .saved_with({.reference = 0})
        .with(trait::gives_reference)
        .known_as(ops::spill),
    host<numbers_of<true>>("ROW", "[reference]", "The row numbers of a reference.")
        .typed(typing::number)
        .saved_with({.reference = 0})
        .taking(0, parameter::place)
        .with(trait::reads_caller)
        .with(trait::numbers_lines)
        .planned_by(algorithm::row_number),
    host<numbers_of<false>>("COLUMN", "[reference]", "The column numbers of a reference.")
        .typed(typing::number)
        .saved_with({.reference = 0})
        .taking(0, parameter::place)
        .with(trait::reads_caller)
        .with(trait::numbers_lines)
        .planned_by(algorithm::column_number),
    host<count_of<true>>("ROWS", "array", "How many rows a range or an array has.")
        .typed(typing::number)
        .taking(0, parameter::place)
        .planned_by(algorithm::row_count),
    host<count_of<false>>("COLUMNS", "array", "How many columns a range or an array has.")
        .typed(typing::number)
        .taking(0, parameter::place)
        .planned_by(algorithm::column_count),
    host<count_areas>("AREAS", "reference", "How many areas a reference has.")
        .typed(typing::number)
        .saved_with({.reference = 0})
        .taking(0, parameter::place),
    host<offset>("OFFSET", "reference, rows, cols, [height], [width]", "A reference, moved and resized.")
        .known_as(ops::offset)
        .typed(typing::moved_reference)
        .saved_with({.reference = 0})
        .with(trait::gives_reference)
        .with(trait::makes_references)
        .with(trait::usually_single)
        .with(trait::counts_places)
        .taking(0, parameter::place)
        .with(trait::is_volatile)
        .with(trait::reads_anywhere),
    host<indirect>("INDIRECT", "ref_text, [a1=TRUE]", "The reference that a text spells.")
        .with(trait::gives_reference)
        .with(trait::makes_references)
        .with(trait::usually_single)
        .with(trait::is_volatile)
        .with(trait::reads_anywhere)
        .with(trait::reads_caller),
    host<address_text>("ADDRESS", "row_num, column_num, [abs_num], [a1], [sheet_text]", "A cell's address, as text.")
        .typed(typing::text),
    host<formula_text>("FORMULATEXT", "reference", "A cell's formula, as text.")
        .typed(typing::text)
        .saved_with({.reference = 0})
        .taking(0, parameter::place)
        .with(trait::is_volatile)
        .with(trait::reads_anywhere),
    host<hyperlink>("HYPERLINK", "link_location, [friendly_name]", "The label of a link. The link is never opened.")
        .typed(typing::choice, {typing_rule::last_argument}),
};
const function_family reference_family("Lookup and reference", reference_rows);

}  // namespace

expression of_first_cell(expression call) {
    if (call.operands[0].kind != expression_kind::reference) return call;
    reference& cells = call.operands[0].target;
    cells.last_row = cells.first_row;
    cells.last_column = cells.first_column;
    return call;
}

operand map_formulas(context& here, const area& cells, function_ref<cell(const std::optional<std::string>&)> answer) {
    const auto answer_at = [&](address at) {
        return answer(here.calculation != nullptr ? here.calculation->formula_text(at) : std::nullopt);
    };
    if (cells.is_single() || here.mode == range_mode::intersect) return answer_at(cells.corner());
    if (!matrix::fits(cells.rows(), cells.columns())) return error_code::num;
    matrix answers(cells.rows(), cells.columns());
    for (std::size_t index = 0; index < answers.cells.size(); ++index) answers.cells[index] = answer_at(cells[index]);
    return answers;
}

}  // namespace filldown
