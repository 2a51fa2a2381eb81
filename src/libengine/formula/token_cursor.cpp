// The parser's place among a formula's tokens, and the failures that point there.
#include "formula/token_cursor.hpp"

#include <fmt/core.h>

#include "filldown/failure.hpp"
#include "formula/parser.hpp"

namespace filldown {

token_cursor::token_cursor(std::string_view formula) : formula_(formula), tokens_(formula, most_rows) {
    if (formula.size() > longest_formula)
        fail_at(formula, formula.substr(longest_formula),
                fmt::format("a formula may have at most {} bytes", longest_formula));
    advance();
}

std::string_view token_cursor::open() {
    if (++nesting_ > deepest_nesting) fail(fmt::format("brackets and calls may nest at most {} deep", deepest_nesting));
    return advance().text;
}

void token_cursor::close(std::string_view opening, std::string_view expected) {
    if (next_.kind == token_kind::end) fail_at(formula_, opening, fmt::format("this \"{}\" is never closed", opening));
    if (!accept(opening == "(" ? token_kind::close : token_kind::close_array)) fail_for(expected);
    --nesting_;
}

void token_cursor::fail(std::string cause) const { fail_at(formula_, next_.text, std::move(cause)); }

void token_cursor::fail_for(std::string_view expected) const {
    if (next_.kind == token_kind::end) fail(fmt::format("the formula ends where {} belongs", expected));
    if (next_.kind == token_kind::semicolon) fail("arguments are separated by \",\", not \";\"");
    if (next_.kind == token_kind::close && !is_nested()) fail("this \")\" closes nothing");
    fail(fmt::format("expected {}", expected));
}

void token_cursor::refuse_invalid() const {
    switch (next_.text[0]) {
        case '"': fail("this text has no closing quote");
        case '\'': fail("single quotes go around a sheet's name, before \"!\"; text needs double quotes");
        case '[': fail("this \"[\" is never closed");
        default: fail("this character does not belong here");
    }
}

void fail_at(std::string_view formula, std::string_view place, std::string cause) {
    throw formula_failure(std::move(cause), std::string(formula),
                          static_cast<std::size_t>(place.data() - formula.data()));
}

}  // namespace filldown
