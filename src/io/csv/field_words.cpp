// `without_currency` and `may_begin_date` see every field of text, so they turn most away at a glance.
#include "io/csv/field_words.hpp"

#include <algorithm>
#include <array>

#include "support/stray_spaces.hpp"
#include "value/text_cursor.hpp"

namespace filldown::csv {
namespace {

constexpr std::size_t none = std::string_view::npos;

constexpr std::string_view currencies[] = {"AUD", "BRL", "CAD", "CHF", "CNY", "CZK", "DKK", "EUR", "GBP",
                                           "HKD", "HUF", "INR", "JPY", "MXN", "NOK", "NZD", "PLN", "SEK",
                                           "SGD", "USD", "ZAR", "Ft",  "Kč",  "kr",  "kr.", "zł"};
constexpr std::string_view dollars[] = {"A", "AU", "C", "CA", "HK", "MX", "NT", "NZ", "R", "S", "US"};
constexpr std::string_view weekdays[] = {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};

bool begins(std::string_view typed, std::string_view lower_case) {
    return std::ranges::equal(typed, lower_case.substr(0, typed.size()), {}, ascii_lower);
}

/// A letter's place in the alphabet, in either case.
constexpr std::size_t place_of(char letter) { return static_cast<std::size_t>(letter & 31); }

int two_digits(std::string_view digits) { return (digits[0] - '0') * 10 + (digits[1] - '0'); }

}  // namespace

std::optional<std::string_view> without_currency(std::string_view text) {
    constexpr std::size_t longest = 3;
    if (is_ascii_letter(text.front())) {
        if (!is_digit(text.back())) return std::nullopt;
        const std::size_t end = text.substr(0, longest + 1).find_first_of(" $\xC2");
        if (end == none) return std::nullopt;
        const bool is_dollar = text[end] == '$';
        const std::string_view word = text.substr(0, end);
        if ((is_dollar ? std::ranges::count(dollars, word) : std::ranges::count(currencies, word)) == 0)
            return std::nullopt;
        return without_stray_spaces(text.substr(is_dollar ? end + 1 : end));
    }
    if (is_digit(text.back())) return std::nullopt;
    const std::size_t end = text.find_last_of("0123456789") + 1;
    if (end == 0 || std::ranges::count(currencies, without_stray_spaces(text.substr(end))) == 0) return std::nullopt;
    return text.substr(0, end);
}

bool may_begin_date(std::string_view text) {
    static constexpr auto starts = [] {
        constexpr std::string_view names = "janfebmaraprmayjunjulaugsepoctnovdecmontuewedthufrisatsun";
        std::array<std::array<std::uint32_t, 32>, 32> third_letters{};
        for (std::size_t at = 0; at < names.size(); at += 3)
            third_letters[place_of(names[at])][place_of(names[at + 1])] |= 1U << place_of(names[at + 2]);
        return third_letters;
    }();
    return text.size() > 3 && (starts[place_of(text[0])][place_of(text[1])] >> place_of(text[2]) & 1) != 0;
}

std::string_view without_weekday(std::string_view text) {
    const std::string_view word(text.begin(), std::ranges::find_if_not(text, is_ascii_letter));
    if (word.size() < 3 || std::ranges::none_of(weekdays, [&](std::string_view day) { return begins(word, day); }))
        return text;
    const std::size_t rest = text.find_first_not_of(",. ", word.size());
    return rest != none && rest > word.size() ? text.substr(rest) : text;
}

std::size_t find_ordinal_ending(std::string_view text) {
    for (std::size_t at = 1; at + 2 < text.size(); ++at) {
        if (!is_digit(text[at - 1]) || !is_ascii_letter(text[at])) continue;
        const std::string_view ending = text.substr(at, 2);
        const bool is_ordinal = ending == "st" || ending == "nd" || ending == "rd" || ending == "th";
        return is_ordinal && (text[at + 2] == ' ' || text[at + 2] == ',') ? at : none;
    }
    return none;
}

zoned_time split_zone(std::string_view text) {
    constexpr int farthest_hours = 14;
    constexpr std::size_t shortest_date = 8;
    for (const std::string_view utc : {"Z", " UTC", " GMT"}) {
        if (text.ends_with(utc)) return {text.substr(0, text.size() - utc.size())};
    }
    const std::size_t colon = text.find(':');
    const std::size_t sign = colon != none && colon > shortest_date ? text.find_first_of("+-", colon) : none;
    if (sign == none) return {text};
    const std::string_view offset = text.substr(sign + 1), hours = offset.substr(0, 2);
    const std::string_view minutes =
        offset.size() == 2 ? "00"
                           : offset.substr(std::min(offset.size(), std::size_t{offset.find(':') == 2 ? 3U : 2U}));
    if (minutes.size() != 2 || !std::ranges::all_of(hours, is_digit) || !std::ranges::all_of(minutes, is_digit) ||
        two_digits(hours) > farthest_hours || two_digits(minutes) >= 60)
        return {text};
    const int ahead = two_digits(hours) * 60 + two_digits(minutes);
    return {text.substr(0, sign), text[sign] == '+' ? ahead : -ahead};
}

}  // namespace filldown::csv
