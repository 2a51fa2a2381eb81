// A formula's shape is its text, with references in relative form and numbers left out.
#include "formula/formula_key.hpp"

#include <array>

#include "formula/lexer.hpp"

namespace filldown {
namespace {

// Outside quotes and brackets, these bytes are in no formula that parses.
constexpr char number_mark = 1, cells_mark = 2, place_mark = 3;

template <class Plain>
void append_bytes(std::string& shape, char mark, const Plain& plain) {
    shape += mark;
    shape.append(reinterpret_cast<const char*>(&plain), sizeof plain);
}

void append_corner(std::string& shape, const written_corner& corner, address origin, std::uint8_t trim) {
    const coordinate row = corner.row ? relative_to(*corner.row, origin.row) : coordinate{-1, true};
    const coordinate column = corner.column ? relative_to(*corner.column, origin.column) : coordinate{-1, true};
    const std::int32_t flags = int{row.absolute} | int{column.absolute} << 1 | trim << 2;
    append_bytes(shape, cells_mark, std::array{row.index, column.index * 16 + flags});
}

}  // namespace

void formula_key::assign(std::string_view text, address origin, std::int32_t row_limit) {
    shape.clear();
    numbers.clear();
    lexer tokens(text, row_limit);
    bool in_array = false;
    for (token_kind previous = token_kind::end;;) {
        const token found = tokens.next();
        if (found.kind == token_kind::end) return;
        if (found.after_space) shape += ' ';
        if (found.kind == token_kind::open_array) in_array = true;
        if (found.kind == token_kind::close_array) in_array = false;

        const auto number = found.kind == token_kind::number && !in_array ? number_of(found.text) : std::nullopt;
        if (number) {
            shape += number_mark;
            numbers.push_back(*number);
        } else if (found.kind == token_kind::cells) {
            append_corner(shape, found.cells.first, origin, 0);
            if (found.cells.is_range) append_corner(shape, found.cells.last, origin, found.cells.trim);
        } else {
            shape += found.text;
        }
        // Which table "[price]" belongs to depends on where it stands.
        const bool lacks_table = found.kind == token_kind::brackets && previous != token_kind::name;
        if (lacks_table || found.kind == token_kind::invalid) append_bytes(shape, place_mark, origin);
        previous = found.kind;
    }
}

}  // namespace filldown
