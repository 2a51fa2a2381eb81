#include "io/csv/marks.hpp"

#include "lanes/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "io/csv/marks.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace filldown::csv::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

void mark_words(const char* text, char separator, std::span<std::uint64_t> marks) {
    const hn::CappedTag<std::uint8_t, 64> d;
    for (std::uint64_t& word : marks) {
        word = 0;
        for (std::size_t done = 0; done < 64; done += hn::Lanes(d), text += hn::Lanes(d)) {
            const auto bytes = hn::LoadU(d, reinterpret_cast<const std::uint8_t*>(text));
            const auto ends_field = hn::Eq(bytes, hn::Set(d, static_cast<std::uint8_t>(separator)));
            const auto ends_line = hn::Or(hn::Eq(bytes, hn::Set(d, '\n')), hn::Eq(bytes, hn::Set(d, '\r')));
            std::uint64_t bits = 0;
            hn::StoreMaskBits(d, hn::Or(hn::Or(ends_field, ends_line), hn::Eq(bytes, hn::Set(d, '"'))),
                              reinterpret_cast<std::uint8_t*>(&bits));
            word |= bits << done;
        }
    }
}

}  // namespace filldown::csv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace filldown::csv {

HWY_EXPORT(mark_words);

void find_marks(const char* text, char separator, std::span<std::uint64_t> marks) {
    HWY_DYNAMIC_DISPATCH(mark_words)(text, separator, marks);
}

}  // namespace filldown::csv
#endif
