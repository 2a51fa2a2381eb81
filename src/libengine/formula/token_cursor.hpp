// The parser's place among a formula's tokens, and the failures that point there.
#pragma once

#include <string>
#include <utility>

#include "formula/lexer.hpp"

namespace filldown {

class token_cursor {
public:
    /// Throws formula_failure, here and later, for a formula that is too long or has a token that is invalid.
    explicit token_cursor(std::string_view formula);

    const token& next() const { return next_; }
    token_kind kind_after_next() const { return lexer(tokens_).next().kind; }
    /// The text of the token that was taken last.
    std::string_view last() const { return last_; }
    bool is_nested() const { return nesting_ > 0; }

    token advance() {
        last_ = next_.text;
        const token taken = std::exchange(next_, tokens_.next());
        if (next_.kind == token_kind::invalid) refuse_invalid();
        return taken;
    }
    bool accept(token_kind wanted) {
        const bool is_next = next_.kind == wanted;
        if (is_next) advance();
        return is_next;
    }

    /// Takes a "(" or a "{", and returns it for `close`.
    std::string_view open();
    void close(std::string_view opening, std::string_view expected);

    [[noreturn]] void fail(std::string cause) const;
    [[noreturn]] void fail_for(std::string_view expected) const;

private:
    [[noreturn]] void refuse_invalid() const;

    std::string_view formula_, last_;
    lexer tokens_;
    token next_;
    std::size_t nesting_ = 0;
};

/// `place` is a part of `formula`.
[[noreturn]] void fail_at(std::string_view formula, std::string_view place, std::string cause);

}  // namespace filldown
