// Cuts a formula's text into tokens. It knows no book, and throws nothing.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formula/expression.hpp"

namespace filldown {

enum class token_kind : std::uint8_t {
    end,
    invalid,  ///< A stray character, or all that follows a quote or bracket that is never closed.
    number,
    text,
    error,
    name,
    function,  ///< A name that touches a "(", which is the next token.
    sheet,     ///< Up to and with the "!".
    cells,     ///< A1, A1:B2, A:B or 1:2.
    brackets,  ///< The part of a structured reference after the table's name.
    open,
    close,
    open_array,
    close_array,
    comma,
    semicolon,
    colon,
    at,
    spill,
    percent,
    // The binary operators.
    caret,
    times,
    divide,
    plus,
    minus,
    ampersand,
    equal,
    not_equal,
    less,
    less_or_equal,
    greater,
    greater_or_equal,
};

/// As written: each `index` is a row or a column, and `absolute` is its "$".
struct written_corner {
    std::optional<coordinate> row, column;

    /// A range joins two cells, two rows or two columns.
    bool has_parts_of(const written_corner& other) const { return !row == !other.row && !column == !other.column; }
};

struct written_cells {
    written_corner first, last;
    /// The dots of `A1.:.B9`, as TRIMRANGE numbers them: 1 for the first, 2 for the second.
    std::uint8_t trim = 0;
    bool is_range = false;
};

struct token {
    token_kind kind = token_kind::end;
    bool after_space = false;
    std::string_view text;
    written_cells cells;
};

class lexer {
public:
    /// Skips a leading "=". What looks like a cell but lies at or beyond `row_limit` is a name.
    lexer(std::string_view formula, std::int32_t row_limit);

    token next();

private:
    token_kind scan(written_cells& cells);
    token_kind scan_word(written_cells& cells);
    token_kind scan_quoted(char quote);
    token_kind scan_brackets();
    token_kind scan_number();
    token_kind scan_error();
    token_kind scan_symbol();
    bool scan_sheet();
    bool scan_cells(written_cells& cells);
    bool scan_corner(written_corner& corner);
    void skip_name();
    void skip_digits();
    bool ends_word() const;
    bool accept(char wanted);
    char peek(std::size_t ahead = 0) const { return ahead < static_cast<std::size_t>(end_ - at_) ? at_[ahead] : '\0'; }

    const char* start_;
    const char* at_;
    const char* end_;
    std::int32_t row_limit_;
};

/// A number token's value, from its first 15 digits. Nothing if it is too large.
std::optional<double> number_of(std::string_view digits);

/// Without the quotes around it, and with doubled ones made single.
std::string unquoted(std::string_view quoted);

/// Without "_xlfn.", "_xlpm." and the like.
std::string_view without_prefixes(std::string_view name);

/// Whether an apostrophe before this character, in a structured reference, takes away its meaning.
constexpr bool is_escaped_in_brackets(char letter) {
    return letter == '[' || letter == ']' || letter == '#' || letter == '\'' || letter == '@';
}

/// A written row or column as the cell at `origin` sees it.
constexpr coordinate relative_to(coordinate written, std::int32_t origin) {
    return {written.absolute ? written.index : written.index - origin, written.absolute};
}

}  // namespace filldown
