// Rewrites parts of a formula's text, and leaves the rest as it was typed.
#include "formula/spelling.hpp"

#include <absl/strings/str_replace.h>

#include "formula/lexer.hpp"
#include "formula/r1c1.hpp"
#include "formula/respelling.hpp"
#include "formula/structured_reference.hpp"

namespace filldown {
namespace {

/// Changes at the same place are made in the order given, insertions first.
std::string respelt(std::string_view text, std::vector<respelling> changes) {
    std::stable_sort(changes.begin(), changes.end(), [](const respelling& left, const respelling& right) {
        return std::pair(left.part.data(), left.part.size()) < std::pair(right.part.data(), right.part.size());
    });
    std::string result;
    const char* copied = text.data();
    for (const respelling& change : changes) {
        result.append(copied, change.part.data()).append(change.text);
        copied = change.part.data() + change.part.size();
    }
    return result.append(copied, text.data() + text.size());
}

std::int32_t shifted(coordinate written, std::int32_t distance, std::int32_t limit) {
    if (written.absolute) return written.index;
    return static_cast<std::int32_t>(((std::int64_t{written.index} + distance) % limit + limit) % limit);
}

/// A call that stands for an operator, and is still open.
struct operator_call {
    std::string_view name;  ///< Without its prefixes.
    std::string_view opening;
    std::size_t nesting;
    std::string_view colon;
    bool has_operators = false;
};

bool stands_for_operator(std::string_view name) {
    return name == "SINGLE" || name == "ANCHORARRAY" || name.starts_with("_TRO_");
}

void show_as_operator(const operator_call& call, std::string_view closing, std::vector<respelling>& changes) {
    const std::string open = call.has_operators ? "(" : "", close = call.has_operators ? ")" : "";
    changes.push_back({call.opening, call.name == "SINGLE" ? '@' + open : open});
    changes.push_back({closing, call.name == "ANCHORARRAY" ? close + '#' : close});
    if (call.name.starts_with("_TRO_") && !call.colon.empty())
        changes.push_back({call.colon, call.name == trim_functions[1]   ? ".:"
                                       : call.name == trim_functions[2] ? ":."
                                                                        : ".:."});
}

std::optional<std::string> displayed_token(const token& found) {
    if (found.kind == token_kind::brackets) {
        const auto selection = parse_selection(found.text);
        return selection && selection->this_row ? std::optional(displayed_selection(*selection)) : std::nullopt;
    }
    if (found.kind != token_kind::name && found.kind != token_kind::function) return std::nullopt;
    const std::string name(without_prefixes(found.text));
    return found.text.starts_with("_xlop.") ? '[' + name + ']' : name;
}

}  // namespace

std::string shift_formula(std::string_view text, std::int32_t rows, std::int32_t columns, std::int32_t row_limit) {
    std::string result;
    const auto write = [&](const written_corner& corner) {
        if (corner.column && corner.column->absolute) result += '$';
        if (corner.column) result += column_name(shifted(*corner.column, columns, excel_columns));
        if (corner.row && corner.row->absolute) result += '$';
        if (corner.row) result += std::to_string(shifted(*corner.row, rows, row_limit) + 1);
    };
    const char* copied = text.data();
    lexer tokens(text, row_limit);
    for (token found = tokens.next(); found.kind != token_kind::end; found = tokens.next()) {
        if (found.kind != token_kind::cells) continue;
        result.append(copied, found.text.data());
        copied = found.text.data() + found.text.size();
        write(found.cells.first);
        if (!found.cells.is_range) continue;
        constexpr const char* separators[] = {":", ".:", ":.", ".:."};
        result += separators[found.cells.trim];
        write(found.cells.last);
    }
    return result.append(copied, text.data() + text.size());
}

std::string displayed_formula(std::string_view stored) {
    std::vector<respelling> changes;
    std::vector<operator_call> calls;
    std::size_t nesting = 0;
    lexer tokens(stored, most_rows);
    for (token found = tokens.next(); found.kind != token_kind::end; found = tokens.next()) {
        operator_call* const innermost = !calls.empty() && calls.back().nesting == nesting ? &calls.back() : nullptr;
        if (found.kind == token_kind::function && stands_for_operator(without_prefixes(found.text))) {
            calls.push_back({without_prefixes(found.text), {found.text.data(), found.text.size() + 1}, nesting + 1});
        } else if (auto shown = displayed_token(found)) {
            changes.push_back({found.text, std::move(*shown)});
        } else if (found.kind == token_kind::open) {
            ++nesting;
        } else if (found.kind == token_kind::close) {
            --nesting;
            if (innermost == nullptr) continue;
            show_as_operator(*innermost, found.text, changes);
            calls.pop_back();
        } else if (innermost != nullptr) {
            innermost->has_operators |= found.kind >= token_kind::percent;
            if (found.cells.is_range) innermost->colon = found.text.substr(found.text.find(':'), 1);
        }
    }
    return respelt(stored, std::move(changes));
}

std::string stored_formula(std::string_view typed, const book& names, address origin) {
    return respelt(typed, respellings_for_file(typed, names, origin));
}

std::string quoted_sheet_name(std::string_view name) {
    const token first = lexer(name, excel_rows).next();
    const bool is_plain = first.kind == token_kind::name && first.text == name &&
                          name.find_first_of("\\?") == std::string_view::npos && !parse_r1c1(name, {});
    return is_plain ? std::string(name) : "'" + absl::StrReplaceAll(std::string(name), {{"'", "''"}}) + "'";
}

}  // namespace filldown
