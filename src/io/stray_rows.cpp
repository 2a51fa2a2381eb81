// Tells stray rows from data by the kinds of their fields, and by a few words.
#include "io/stray_rows.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "value/collation.hpp"

namespace filldown {
namespace {

bool is_text(const plain_field& field) { return !field.text.empty(); }
bool is_filled(const plain_field& field) { return field.is_value || is_text(field); }
bool has_values(const plain_row& row) { return std::ranges::any_of(row, &plain_field::is_value); }

bool holds_only_values(std::span<const plain_row> rows, std::size_t column) {
    const auto any = [&](auto test) {
        return std::ranges::any_of(rows,
                                   [&](const plain_row& row) { return column < row.size() && test(row[column]); });
    };
    return any(is_filled) && !any(is_text);
}

bool is_totals(const plain_row& row) {
    constexpr std::string_view words[] = {"total",   "totals", "subtotal", "grand total", "sum",
                                          "average", "summe",  "gesamt",   "totale",      "totaal"};
    const auto label = std::ranges::find_if(row, is_filled);
    if (label == row.end()) return false;
    const std::string name = fold_case(label->text.substr(0, label->text.find(':')));
    return std::ranges::count(words, name) > 0 || (name.starts_with("total ") && has_values(row));
}

/// A sentence or a marked remark, in a row that holds little else.
bool is_remark(const plain_row& row, bool is_under_values) {
    if (row.empty() || !is_text(row[0]) || has_values(row)) return false;
    if (!is_under_values && std::ranges::count_if(row, is_filled) > 1) return false;
    const std::string& text = row[0].text;
    return text.find_first_of("*#([") == 0 || text.find(": ") != std::string::npos || text.ends_with(':') ||
           std::ranges::count(text, ' ') > 1;
}

}  // namespace

std::optional<std::string> note_on_subheader(std::span<const plain_row> first_rows) {
    if (first_rows.empty()) return std::nullopt;
    const plain_row& first = first_rows.front();
    std::ptrdiff_t texts_over_values = 0;
    for (std::size_t column = 0; column < first.size(); ++column)
        texts_over_values += is_text(first[column]) && holds_only_values(first_rows.subspan(1), column) ? 1 : 0;
    if (texts_over_values <= std::ranges::count_if(first, &plain_field::is_value)) return std::nullopt;
    return "this looks like units or a second header, and counts as data; --subheader-rows 1 leaves it out";
}

std::optional<footer_note> note_on_footer(std::span<const plain_row> last_rows) {
    const bool is_under_values = std::ranges::any_of(last_rows, has_values);
    const auto is_stray = [&](const plain_row& row) { return is_totals(row) || is_remark(row, is_under_values); };
    const auto last_data = std::find_if_not(last_rows.rbegin(), last_rows.rend(), is_stray);
    const auto rows = static_cast<std::size_t>(last_data - last_rows.rbegin());
    const bool has_totals = std::any_of(last_rows.rbegin(), last_data, is_totals);
    // In a list of remarks, a remark is data.
    const bool is_list =
        last_data == last_rows.rend() || (!is_under_values && std::ranges::count_if(*last_data, is_filled) < 2);
    if (rows == 0 || (is_list && !has_totals)) return std::nullopt;
    if (rows > 1)
        return footer_note{
            rows,
            fmt::format(
                "the last {0} rows look like totals or notes, and count as data; --footer-rows {0} leaves them out",
                rows)};
    return footer_note{1, fmt::format("this looks like {}, and counts as data; --footer-rows 1 leaves it out",
                                      has_totals ? "a row of totals" : "a footnote")};
}

}  // namespace filldown
