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

/// Its first field that is filled, in lower case and up to any colon.
std::string label_of(const plain_row& row) {
    const auto first = std::ranges::find_if(row, is_filled);
    return first != row.end() ? fold_case(first->text.substr(0, first->text.find(':'))) : "";
}

bool ends_in_total(std::string_view label) {
    return label == "total" || label == "subtotal" || label.ends_with(" total");
}

bool is_totals(const plain_row& row) {
    constexpr std::string_view words[] = {"totals", "sum", "average", "summe", "gesamt", "totale", "totaal"};
    const std::string label = label_of(row);
    return ends_in_total(label) || std::ranges::count(words, label) > 0 ||
           (label.starts_with("total ") && has_values(row));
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

std::optional<stray_note> note_on_subheader(std::span<const plain_row> first_rows) {
    if (first_rows.empty()) return std::nullopt;
    const plain_row& first = first_rows.front();
    const auto below = first_rows.subspan(1, std::min<std::size_t>(first_rows.size() - 1, 10));
    std::ptrdiff_t texts_over_values = 0;
    for (std::size_t column = 0; column < first.size(); ++column)
        texts_over_values += is_text(first[column]) && holds_only_values(below, column) ? 1 : 0;
    if (texts_over_values <= std::ranges::count_if(first, &plain_field::is_value)) return std::nullopt;
    return stray_note{0,
                      "this looks like units or a second header, and counts as data; --subheader-rows 1 leaves it out"};
}

std::optional<stray_note> note_on_subtotals(std::span<const plain_row> first_rows) {
    const auto is_data = [](const plain_row& row) { return has_values(row) && !is_totals(row); };
    const auto subtotal = std::ranges::find_if(
        first_rows, [](const plain_row& row) { return has_values(row) && ends_in_total(label_of(row)); });
    if (std::none_of(subtotal, first_rows.end(), is_data)) return std::nullopt;
    return stray_note{static_cast<std::size_t>(subtotal - first_rows.begin()),
                      "this looks like a subtotal, and counts as data"};
}

std::optional<stray_note> note_on_footer(std::span<const plain_row> last_rows) {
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
        return stray_note{
            last_rows.size() - rows,
            fmt::format(
                "the last {0} rows look like totals or notes, and count as data; --footer-rows {0} leaves them out",
                rows)};
    return stray_note{last_rows.size() - 1,
                      fmt::format("this looks like {}, and counts as data; --footer-rows 1 leaves it out",
                                  has_totals ? "a row of totals" : "a footnote")};
}

}  // namespace filldown
