// The constants in a formula.
#include "formula/constants.hpp"

#include "value/conversion.hpp"

namespace filldown {
namespace {

cell take_element(token_cursor& tokens, text_pool& texts) {
    if (tokens.next().kind == token_kind::text) return take_text(tokens, texts);
    if (tokens.next().kind == token_kind::error) return *error_named(tokens.advance().text);
    if (text_to_boolean(tokens.next().text)) return *text_to_boolean(tokens.advance().text);
    const bool is_negative = tokens.accept(token_kind::minus);
    if (!is_negative) tokens.accept(token_kind::plus);
    if (tokens.next().kind != token_kind::number) tokens.fail_for("a number, text, TRUE, FALSE or an error");
    return is_negative ? -take_number(tokens) : take_number(tokens);
}

}  // namespace

double take_number(token_cursor& tokens) {
    const auto value = number_of(tokens.next().text);
    if (!value) tokens.fail("this number is too large");
    tokens.advance();
    return *value;
}

cell take_text(token_cursor& tokens, text_pool& texts) { return texts.intern(unquoted(tokens.advance().text)); }

expression take_array(token_cursor& tokens, text_pool& texts) {
    const std::string_view opening = tokens.open();
    expression array{.kind = expression_kind::array};
    do {
        std::uint32_t width = 0;
        do {
            array.operands.push_back(expression::literal(take_element(tokens, texts)));
            ++width;
        } while (tokens.accept(token_kind::comma));
        if (array.index == 0) array.index = width;
        if (width != array.index) tokens.fail("each row of an array must be as long as the first");
    } while (tokens.accept(token_kind::semicolon));
    tokens.close(opening, "\",\", \";\" or \"}\"");
    return array;
}

}  // namespace filldown
