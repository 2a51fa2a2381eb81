#include "value/cell.hpp"

#include <absl/strings/match.h>

#include <array>

#include "value/conversion.hpp"

namespace filldown {
namespace {

constexpr std::array<std::string_view, 14> error_names = {
    "#NULL!",        "#DIV/0!", "#VALUE!",   "#REF!",     "#NAME?",    "#NUM!",   "#N/A",
    "#GETTING_DATA", "#SPILL!", "#CONNECT!", "#BLOCKED!", "#UNKNOWN!", "#FIELD!", "#CALC!"};

}  // namespace

std::string_view to_string(error_code error) { return error_names.at(static_cast<std::size_t>(error) - 1); }

std::optional<error_code> error_named(std::string_view name) {
    for (std::size_t index = 0; index < error_names.size(); ++index) {
        const std::string_view known = error_names[index];
        if (absl::EqualsIgnoreCase({name.data(), name.size()}, {known.data(), known.size()}))
            return static_cast<error_code>(index + 1);
    }
    return std::nullopt;
}

std::string to_string(const value& shown) {
    switch (static_cast<value_type>(shown.index())) {
        case value_type::number: {
            char digits[longest_number_text];
            return {digits, write_shortest(digits, std::get<double>(shown))};
        }
        case value_type::text: return std::get<std::string>(shown);
        case value_type::boolean: return std::get<bool>(shown) ? "TRUE" : "FALSE";
        case value_type::error: return std::string(to_string(std::get<error_code>(shown)));
        default: return {};
    }
}

}  // namespace filldown
