// What the text functions share to build their results.
#include "functions/text/building.hpp"

#include "value/conversion.hpp"

namespace filldown {

std::string& scratch_text(std::string_view start) {
    thread_local std::string scratch;
    scratch.clear();
    return start.empty() ? scratch : scratch += start;
}

void append_value(std::string& out, const context& here, cell value) {
    switch (value.type()) {
        case value_type::text: out += here.text(value); break;
        case value_type::number: out += number_to_text(value.number()); break;
        case value_type::boolean: out += value.boolean() ? "TRUE" : "FALSE"; break;
        case value_type::error: out += to_string(value.error()); break;
        case value_type::blank: break;
    }
}

cell read_texts(const context& here, const grid& cells, std::vector<std::string>& texts) {
    if (cells.size() > excel_rows) return error_code::value;
    for (std::size_t index = 0; index < cells.size(); ++index) {
        if (cells[index].is_error()) return cells[index];
        append_value(texts.emplace_back(), here, cells[index]);
    }
    return {};
}

}  // namespace filldown
