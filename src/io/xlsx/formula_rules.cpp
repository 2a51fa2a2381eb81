// The limits and the grammar of formulas in a file, as far as they are narrower than filldown's.
#include "io/xlsx/formula_rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "filldown/failure.hpp"
#include "formula/lexer.hpp"
#include "formula/spelling.hpp"
#include "functions/function.hpp"
#include "value/unicode.hpp"

namespace filldown::xlsx {
namespace {

std::optional<std::string_view> excel_limit_passed(std::string_view shown) {
    constexpr std::size_t most_characters = 8192, most_in_text = 255, most_nested = 65;
    if (utf16_length(shown) > most_characters) return "8,192 characters";
    std::vector<bool> brackets;  // For each that is open, whether it is a call's.
    std::size_t calls = 0;
    lexer tokens(shown, excel_rows);
    for (token last, found = tokens.next(); found.kind != token_kind::end; last = std::exchange(found, tokens.next())) {
        if (found.kind == token_kind::text && utf16_length(unquoted(found.text)) > most_in_text)
            return "255 characters in a text";
        if (found.kind == token_kind::open) {
            brackets.push_back(last.kind == token_kind::function);
            if (brackets.back() && ++calls > most_nested) return "64 levels of nested calls";
        } else if (found.kind == token_kind::close) {
            calls -= brackets.back() ? 1 : 0;
            brackets.pop_back();
        }
    }
    return std::nullopt;
}

/// Each letter of `pattern` is an argument, and the last two repeat. An "r" must be a reference.
struct reference_rule {
    std::string_view names, pattern;
};

constexpr reference_rule reference_rules[] = {
    {" AREAS COLUMN COUNTBLANK FORMULATEXT ISFORMULA OFFSET ROW ", "r.."},
    {" AVERAGEIF SUMIF COUNTIF COUNTIFS ", "r."},
    {" AVERAGEIFS MAXIFS MINIFS SUMIFS ", "rr."},
    {" CELL RANK RANK.AVG RANK.EQ ", ".r."},
    {" DAVERAGE DCOUNT DCOUNTA DGET DMAX DMIN DPRODUCT DSTDEV DSTDEVP DSUM DVAR DVARP ", "r."},
    {" SUBTOTAL ", ".rr"},
};

bool needs_reference(const function& callee, std::size_t index) {
    const std::string word = fmt::format(" {} ", callee.name);
    for (const auto& [names, pattern] : reference_rules) {
        if (names.find(word) == names.npos) continue;
        return pattern[index < pattern.size() ? index : pattern.size() - 2 + (index - pattern.size()) % 2] == 'r';
    }
    return false;
}

bool is_plainly_no_reference(const expression& argument) {
    if (argument.kind == expression_kind::literal) return !argument.value.is_error();
    if (argument.kind != expression_kind::call) return argument.kind == expression_kind::array;
    return argument.callee->result < result_kind::any_value;
}

/// The call, and which of its arguments.
std::optional<std::pair<const function*, std::size_t>> find_missing_reference(const expression& part) {
    for (std::size_t index = 0; index < part.operands.size(); ++index) {
        const expression& argument = part.operands[index];
        if (part.kind == expression_kind::call && !part.callee->is_lane() && is_plainly_no_reference(argument) &&
            needs_reference(*part.callee, index))
            return std::pair(part.callee, index);
        if (const auto found = find_missing_reference(argument)) return found;
    }
    return std::nullopt;
}

}  // namespace

void check_for_excel(std::string_view typed, const expression& parsed, function_ref<std::string()> subject) {
    if (const auto limit = excel_limit_passed(displayed_formula(typed)))
        throw usage_failure(fmt::format("{} cannot be saved: Excel allows at most {}", subject(), *limit));
    if (const auto found = find_missing_reference(parsed)) {
        throw usage_failure(fmt::format("{} cannot be saved: Excel takes only cells as argument {} of {}", subject(),
                                        found->second + 1, found->first->name));
    }
}

std::string with_qualified_references(std::string_view stored) {
    std::string qualified;
    const char* copied = stored.data();
    lexer tokens(stored, excel_rows);
    for (token last, found = tokens.next(); found.kind != token_kind::end; last = std::exchange(found, tokens.next())) {
        if (found.kind != token_kind::cells || last.kind == token_kind::sheet) continue;
        qualified.append(std::exchange(copied, found.text.data()), found.text.data()) += '!';
    }
    return qualified.append(copied, stored.data() + stored.size());
}

}  // namespace filldown::xlsx
