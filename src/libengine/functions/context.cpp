#include "functions/context.hpp"
#include "functions/handles.hpp"

#include <algorithm>

#include "format/locale.hpp"
#include "functions/allowance.hpp"
#include "functions/interpreter.hpp"
#include "store/book.hpp"
#include "value/collation.hpp"
#include "value/conversion.hpp"
#include "value/unicode.hpp"

namespace filldown {

std::optional<area> implicit_intersection(area cells, address caller) {
    if (cells.rows() > 1) {
        if (caller.row < cells.first_row || caller.row > cells.last_row) return std::nullopt;
        cells.first_row = cells.last_row = caller.row;
    }
    if (cells.columns() > 1) {
        if (caller.column < cells.first_column || caller.column > cells.last_column) return std::nullopt;
        cells.first_column = cells.last_column = caller.column;
    }
    return cells;
}

context::context(const book& source, calculation_view* view)
    : workbook(source), calculation(view), texts_(source.texts), writer_(source.texts) {}

const excel_locale& context::locale() const { return *workbook.settings.locale; }

void context::before_long_text() { allowance::check_time(); }

bool context::admits_once_counted(std::string_view text) const {
    if (text.size() > longest_text && utf16_length(text) > longest_text) return false;
    if (current.nesting > 0) allowance::charge_text(text.size());
    return true;
}

cell context::extend_text(std::string_view head, std::string_view tail) {
    if (head.size() + tail.size() > longest_text) return make_text(std::string(head).append(tail));
    if (current.nesting > 0) allowance::charge_text(head.size() + tail.size());
    return writer_.join(head, tail);
}

cell context::coerce_to_number(cell given) const { return coerce(*this, given, parameter::number); }

cell context::to_boolean(cell given) const {
    return given.is_boolean() ? given : coerce(*this, given, parameter::logical);
}

cell context::coerce_to_text(cell given) {
    switch (given.type()) {
        case value_type::number: return make_text(number_to_text(given.number(), locale().decimal_mark));
        case value_type::blank: return empty_text;
        case value_type::boolean: return make_text(locale().booleans[given.boolean() ? 1 : 0]);
        default: return given;
    }
}

int context::compare(cell left, cell right) const {
    if (left == right) return 0;
    if (left.is_text() && right.is_text()) return collate(text(left), text(right), locale());
    const cell arguments[] = {left, right};
    return static_cast<int>(ops::order->scalar(arguments).number());
}

void context::note_read(const area& cells) {
    if (calculation != nullptr && !calculation->is_ready(cells)) blocked = true;
    if (!workbook.has_picture_in(cells)) return;
    has_met_picture = true;
    if (cells.is_single()) give_up_if_picture(workbook.get(cells.corner()));
}

void context::give_up_if_picture(const operand& result) {
    const std::span<const cell> values = result.as_matrix() != nullptr
                                             ? std::span<const cell>(result.as_matrix()->cells)
                                             : std::span(result.as_cell(), result.as_cell() != nullptr ? 1 : 0);
    if (uncomputable.empty() && std::ranges::count(values, cell(error_code::value)) > 0)
        uncomputable = "a picture or a linked data type in a cell";
}

grid context::read(const operand& given) {
    if (const cell* single = given.as_cell()) return *single;
    if (const matrix* array = given.as_matrix()) return *array;
    if (const area* cells = given.as_area()) {
        note_read(*cells);
        return {workbook, *cells};
    }
    return given.is_omitted() ? cell() : error_code::value;
}

void context::read_parts(const grid& cells, function_ref<std::vector<area>()> parts) {
    if (cells.cells() == nullptr) return;
    if (calculation != nullptr && !calculation->are_parts_ready(*cells.cells(), parts)) blocked = true;
    has_met_picture |= workbook.has_picture_in(*cells.cells());
}

cell context::read_single(const operand& given) {
    const area* cells = given.as_area();
    if (cells == nullptr) return read(given).at(0, 0);
    const std::optional<area> single = implicit_intersection(*cells, caller.corner());
    if (!single) return error_code::value;
    note_read(*single);
    return workbook.get(single->corner());
}

bool context::read_each(const operand& given, function_ref<bool(const grid&)> visit) {
    const area_list* areas = given.as_area_list();
    if (areas == nullptr) return visit(read(given));
    return std::ranges::all_of(*areas, [&](const area& cells) { return visit(read(cells)); });
}

}  // namespace filldown
