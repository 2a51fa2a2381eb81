// Text as a workbook's XML holds it: XML's escapes, and "_x000D_" for what XML cannot say.
#pragma once

#include <string>
#include <string_view>

namespace filldown::xlsx {

/// From an element's raw content. The result is `raw` itself, or lies in `scratch`.
std::string_view decoded(std::string_view raw, std::string& scratch);

/// For text that an XML parser has already read.
std::string without_x_escapes(std::string_view text);
/// For text that an XML writer is yet to write.
std::string with_x_escapes(std::string_view text);

/// As an element's content.
void append_encoded(std::string& xml, std::string_view text);

}  // namespace filldown::xlsx
