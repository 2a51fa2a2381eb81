// The scanner's rare paths.
#include "io/xlsx/tag_scanner.hpp"

#include <utility>

#include "io/xlsx/part.hpp"

namespace filldown::xlsx {

std::size_t length_of_aside(std::string_view xml) {
    constexpr std::pair<std::string_view, std::string_view> asides[] = {
        {"<!--", "-->"}, {cdata_opening, "]]>"}, {"<?", "?>"}};
    if (xml.starts_with("<!DOCTYPE")) throw damage("it declares a document type, which workbooks may not");
    for (const auto& [opening, closing] : asides) {
        if (!xml.starts_with(opening)) continue;
        const std::size_t end = xml.find(closing, opening.size());
        return end != std::string_view::npos ? end + closing.size() : end;
    }
    return 0;
}

void tag_scanner::skip_aside() {
    const std::size_t length = length_of_aside({at_, end_});
    if (length == 0 || length == std::string_view::npos) fail("a comment is malformed");
    at_ += length;
}

void tag_scanner::fail(const char* cause) { throw damage(cause); }

}  // namespace filldown::xlsx
