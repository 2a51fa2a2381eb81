// Goes by the symbols in a format's first section.
#include "functions/format_summary.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "value/collation.hpp"

namespace filldown {
namespace {

struct section {
    std::string symbols, literals;
    bool has_colour = false;

    bool has(std::string_view part) const { return symbols.find(part) != std::string::npos; }
    bool shows(std::string_view part) const { return has(part) || literals.find(part) != std::string::npos; }

    void add_bracketed(std::string_view inside) {
        if (inside.starts_with('$')) {
            literals += inside.starts_with("$-") ? "" : "$";
        } else if (inside.find_first_not_of("hms") == std::string_view::npos) {
            symbols += inside;
        } else {
            has_colour = has_colour || inside.find_first_of("<=>") == std::string_view::npos;
        }
    }
};

std::vector<section> sections_of(std::string_view code) {
    std::vector<section> sections(1);
    for (std::size_t at = 0; at < code.size(); ++at) {
        const char letter = code[at];
        const auto up_to = [&](char closing) {
            const std::size_t start = at + 1;
            at = std::min(code.find(closing, start), code.size());
            return code.substr(start, at - start);
        };
        switch (letter) {
            case ';': sections.emplace_back(); break;
            case '"': sections.back().literals += up_to('"'); break;
            case '[': sections.back().add_bracketed(up_to(']')); break;
            case '\\': sections.back().literals += code.substr(++at, 1); break;
            case '_':
            case '*': ++at; break;
            default: sections.back().symbols += letter;
        }
    }
    return sections;
}

std::string kind_of(const section& first) {
    const bool has_day = first.has("d"), has_year = first.has("y"), names_month = first.has("mmm");
    if (has_day && has_year) return names_month ? "D1" : "D4";
    if (has_day) return names_month ? "D2" : "D5";
    if (has_year) return "D3";
    if (first.has("h") && first.has("am/pm")) return first.has("s") ? "D6" : "D7";
    if (first.has("h")) return first.has("s") ? "D8" : "D9";
    if ((!first.has("0") && !first.has("#")) || first.has("/") || first.has("s")) return "G";

    const std::string padded = first.symbols + ". ";
    const std::size_t point = padded.find('.');
    const std::size_t decimals = padded.find_first_not_of("0#?", point + 1) - point - 1;
    const bool is_money =
        std::ranges::any_of(std::array{"$", "€", "£", "¥"}, [&](const char* sign) { return first.shows(sign); });
    const char letter = first.has("%") ? 'P' : first.has("e") ? 'S' : is_money ? 'C' : first.has(",") ? ',' : 'F';
    return letter + std::to_string(decimals);
}

}  // namespace

format_summary::format_summary(std::string_view code) {
    const std::vector<section> sections = sections_of(fold_case(code));
    kind = kind_of(sections[0]);
    colours_negatives = sections[sections.size() > 1 ? 1 : 0].has_colour;
    brackets_positives = sections[0].shows("(");
}

}  // namespace filldown
