// A libFuzzer target: any text is parsed or refused, and can be keyed, shifted, shown and read as a place.
#include <cstdint>

#include "filldown/failure.hpp"
#include "formula/formula_key.hpp"
#include "formula/parser.hpp"
#include "formula/place.hpp"
#include "formula/spelling.hpp"
#include "workbook/book.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace filldown;
    const std::string_view text(reinterpret_cast<const char*>(data), size);
    book names;
    names.add_sheet("S");
    names.add_sheet("My sheet");
    names.tables.push_back({"T", {0, 0, 0, 9, 1}, 1, 1, {"a", "b c"}});
    names.names.push_back({.name = "n"});
    const address origin{0, 4, 1};

    formula_key().assign(text, origin);
    displayed_formula(shift_formula(text, 7, -3));
    parse_place(text, names, origin, notation::a1);
    parse_place(text, names, origin, notation::r1c1);
    try {
        displayed_formula(stored_formula(text, names, origin));
        parse_formula(text, names, origin, unknown_names::refuse);
    } catch (const formula_failure& fault) {
        if (fault.offset() > size) std::abort();
    }
    return 0;
}
