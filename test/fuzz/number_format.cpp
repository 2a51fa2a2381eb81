// A libFuzzer target: any code is refused or shows any number, and the quick way to show one agrees with the full one.
#include "format/number_format.hpp"

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <functional>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace filldown;
    const std::string_view code(reinterpret_cast<const char*>(data), size);
    const std::optional<number_format> parsed = number_format::parse(code);
    if (!parsed) return 0;

    const std::uint64_t drawn = std::hash<std::string_view>()(code);
    for (const double number : {0.0, 1.0, -0.5, 0.9999999, 60.0, 1234.5678, 2958465.9999999, -1e15, 2.3e-308, 1.79e308,
                                std::bit_cast<double>(drawn), static_cast<double>(drawn % 100000000) / 1000}) {
        if (number != 0 && !std::isnormal(number)) continue;
        std::string shown;
        parsed->append_number(shown, number, date_system::from_1904);
        shown.clear();
        parsed->append_number(shown, number, date_system::from_1900);
        format::plain_room room;
        const std::string_view plain = parsed->write_plain(room, number);
        if ((!plain.empty() && plain != shown) || std::isnan(parsed->rounded(number))) std::abort();
    }
    std::string shown;
    parsed->append_text(shown, "text");
    return 0;
}
