// A libFuzzer target: any XML for a sheet and its strings is read or refused, and what is saved reads back.
#include <cstdint>

#include "xlsx_support.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace filldown;
    const std::string_view text(reinterpret_cast<const char*>(data), size);
    // A form feed parts the rows from the shared strings.
    const std::size_t end_of_rows = std::min(text.find('\f'), size);
    test::workbook_parts parts(text.substr(0, end_of_rows));
    parts.add("sharedStrings", "sharedStrings.xml", fmt::format("<sst>{}</sst>", text.substr(end_of_rows)));
    std::string saved;
    try {
        test::loaded_workbook opened(test::zipped(parts, ZIP_CM_STORE));
        opened.formulas.set_value(address{0, 1, 1}, opened.cells.texts.intern("edited"));
        saved = opened.saved();
    } catch (const failure&) {
        return 0;
    }
    const test::loaded_workbook again(saved);
    if (again.cells.texts.view(again.cells.get({0, 1, 1})) != "edited") std::abort();
    return 0;
}
