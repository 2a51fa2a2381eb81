// The loops are compiled once for each instruction set.
#include "value/cell_scans.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <limits>
#include <mutex>

#include "support/parallel.hpp"
#include "value/buffer.hpp"

#include "support/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "value/cell_scans.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace filldown::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using words = hn::CappedTag<std::int64_t, 8>;
using reals = hn::RebindToFloat<words>;
using word = hn::Vec<words>;
using word_mask = hn::Mask<words>;
constexpr std::size_t width = hn::MaxLanes(words());

word all(std::uint64_t bits) { return hn::Set(words(), static_cast<std::int64_t>(bits)); }
word load(const void* cells) { return hn::LoadU(words(), static_cast<const std::int64_t*>(cells)); }
void store(word cells, void* place) { hn::StoreU(cells, words(), static_cast<std::int64_t*>(place)); }
word_mask is_number(word cells) { return cells < all(cell_bits::exponent); }

HWY_NOINLINE void pad(std::span<const cell> rest, cell* padded) {
    for (std::size_t lane = 0; lane < width; ++lane)
        hwy::CopyBytes<sizeof(cell)>(&rest[std::min(lane, rest.size() - 1)], padded + lane);
}

/// The cells from `first` on. A vector that would reach past the end is filled up with the last cell.
HWY_INLINE word load_at(std::span<const cell> cells, std::size_t first) {
    if (HWY_LIKELY(first + width <= cells.size())) return load(cells.data() + first);
    cell padded[width];
    pad(cells.subspan(first), padded);
    return load(padded);
}

HWY_INLINE void store_at(word values, std::span<cell> cells, std::size_t first) {
    if (HWY_LIKELY(first + width <= cells.size())) return store(values, cells.data() + first);
    cell padded[width];
    store(values, padded);
    std::copy_n(padded, cells.size() - first, &cells[first]);
}

/// As `type_set` has it.
word type_bit(word cells) {
    const hn::RebindToUnsigned<words> naturals;
    const auto type = hn::ShiftRight<48>(hn::BitCast(naturals, hn::IfThenZeroElse(is_number(cells), cells)));
    return hn::BitCast(words(), hn::Set(naturals, 1) << (type & hn::Set(naturals, 7)));
}

bool all_pass(std::span<const cell> numbers, double least, double most) {
    auto passed = hn::FirstN(reals(), width);
    for (std::size_t first = 0; first < numbers.size(); first += width) {
        const word loaded = load_at(numbers, first);
        const auto size = hn::Abs(hn::BitCast(reals(), loaded));
        const auto is_within = hn::And(size >= hn::Set(reals(), least), size <= hn::Set(reals(), most));
        passed = hn::And(passed, hn::Or(hn::RebindMask(reals(), loaded == all(0)), is_within));
    }
    return hn::AllTrue(reals(), passed);
}

std::uint32_t scan_types(std::span<const cell> cells) {
    word found = all(0);
    for (std::size_t first = 0; first < cells.size(); first += width) found = found | type_bit(load_at(cells, first));
    std::uint64_t lanes[width], together = 0;
    store(found, lanes);
    for (const std::uint64_t lane : lanes) together |= lane;
    return static_cast<std::uint32_t>(together);
}

cell_bounds scan_bounds(std::span<const cell> cells) {
    constexpr double beyond = std::numeric_limits<double>::infinity();
    auto least = hn::Set(reals(), beyond), greatest = hn::Neg(least);
    auto have_fractions = hn::FirstN(reals(), 0);
    word last_text = all(cell_bits::text);
    for (std::size_t first = 0; first < cells.size(); first += width) {
        const word loaded = load_at(cells, first);
        const auto counts = hn::RebindMask(reals(), is_number(loaded));
        const auto number = hn::IfThenElseZero(counts, hn::BitCast(reals(), loaded));
        least = hn::Min(least, hn::IfThenElse(counts, number, hn::Set(reals(), beyond)));
        greatest = hn::Max(greatest, hn::IfThenElse(counts, number, hn::Set(reals(), -beyond)));
        have_fractions = hn::Or(have_fractions, hn::Floor(number) < number);
        last_text = hn::Max(last_text, hn::IfThenElseZero(loaded < all(cell_bits::boolean), loaded));
    }
    return {hn::GetLane(hn::MinOfLanes(reals(), least)), hn::GetLane(hn::MaxOfLanes(reals(), greatest)),
            hn::AllFalse(reals(), have_fractions),
            static_cast<std::uint32_t>(hn::GetLane(hn::MaxOfLanes(words(), last_text)))};
}

// A tag is a NaN, and fails every comparison.
std::size_t scan_less(std::span<const cell> cells, double bound) {
    std::size_t count = 0, first = 0;
    for (; first + width <= cells.size(); first += width)
        count += hn::CountTrue(reals(), hn::BitCast(reals(), load(&cells[first])) < hn::Set(reals(), bound));
    for (const cell each : cells.subspan(first)) count += each.number() < bound ? 1 : 0;
    return count;
}

std::size_t scan_between(std::span<const cell> cells, double least, double greatest, double* kept) {
    std::size_t count = 0;
    for (std::size_t first = 0; first < cells.size(); first += width) {
        const auto numbers = hn::BitCast(reals(), load_at(cells, first));
        const auto is_between = hn::And(numbers >= hn::Set(reals(), least), numbers <= hn::Set(reals(), greatest));
        if (hn::AllFalse(reals(), is_between)) continue;
        const auto is_inside = hn::FirstN(reals(), std::min(width, cells.size() - first));
        count += hn::CompressStore(numbers, hn::And(is_between, is_inside), reals(), kept + count);
    }
    return count;
}

void convert(std::span<const cell> numbers, bool nan_is_blank, std::span<cell> cells) {
    const word not_a_number = all((nan_is_blank ? cell() : error_code::num).bits());
    for (std::size_t first = 0; first < cells.size(); first += width) {
        const word given = load_at(numbers, first), exponent = given & all(cell_bits::exponent);
        const word_mask is_foreign_nan = hn::AndNot(hn::AndNot(all(cell_bits::payload), given) == all(cell_bits::error),
                                                    all(cell_bits::exponent) < (given & all(INT64_MAX)));
        const word not_finite = hn::IfThenElse(is_foreign_nan, not_a_number, all(cell(error_code::num).bits()));
        const word finite = hn::IfThenZeroElse(exponent == all(0), given);
        store_at(hn::IfThenElse(exponent == all(cell_bits::exponent), not_finite, finite), cells, first);
    }
}

/// In the last bits of a number of this size, an integer is exact. Only AVX-512 has an instruction for it.
bool convert_integers(std::span<const cell> integers, std::span<cell> cells) {
    const auto offset = hn::Set(reals(), 0x1.8p52);
    word differences = all(0);
    for (std::size_t first = 0; first < cells.size(); first += width) {
        const word raised = load_at(integers, first) + hn::BitCast(words(), offset);
        differences = differences | (raised ^ hn::BitCast(words(), offset));
        store_at(hn::BitCast(words(), hn::BitCast(reals(), raised) - offset), cells, first);
    }
    return hn::AllTrue(words(), hn::ShiftRight<52>(differences) == all(0));
}

void blank_either(std::span<const cell> cells, cell one, cell other, std::span<cell> out) {
    for (std::size_t first = 0; first < cells.size(); first += width) {
        const word given = load_at(cells, first);
        const word_mask is_either = hn::Or(given == all(one.bits()), given == all(other.bits()));
        store_at(hn::IfThenElse(is_either, all(cell_bits::blank), given), out, first);
    }
}

void apply_bitmap(const std::uint8_t* bitmap, std::span<cell> cells) {
    constexpr std::int64_t powers[8] = {1, 2, 4, 8, 16, 32, 64, 128};
    for (std::size_t first = 0; first < cells.size(); first += width) {
        const word_mask is_clear = (all(bitmap[first / 8]) & load(powers + first % 8)) == all(0);
        store_at(hn::IfThenElse(is_clear, all(cell_bits::blank), load_at(cells, first)), cells, first);
    }
}

/// Marks the cells that are TRUE, or else those of the wanted types.
template <bool MarksTruths>
std::size_t mark(std::span<const cell> cells, type_set wanted, std::uint8_t* bitmap) {
    std::size_t count = 0;
    for (std::size_t first = 0; first < cells.size(); first += 8) {
        const std::size_t rows = std::min<std::size_t>(cells.size() - first, 8);
        unsigned byte = 0;
        for (std::size_t bit = 0; bit < rows; bit += width) {
            std::uint8_t bits[8];
            const word loaded = load_at(cells, first + bit);
            const word_mask is_marked =
                MarksTruths ? loaded == all(cell(true).bits()) : all(0) < (type_bit(loaded) & all(wanted.bits()));
            hn::StoreMaskBits(words(), is_marked, bits);
            byte |= unsigned{bits[0]} << bit;
        }
        bitmap[first / 8] = static_cast<std::uint8_t>(byte & ((1U << rows) - 1));
        count += hwy::PopCount(bitmap[first / 8]);
    }
    return count;
}

std::size_t write_bitmap(std::span<const cell> cells, type_set wanted, std::uint8_t* bitmap) {
    return mark<false>(cells, wanted, bitmap);
}
void write_truths(std::span<const cell> cells, std::uint8_t* bitmap) { mark<true>(cells, {}, bitmap); }

}  // namespace
}  // namespace filldown::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace filldown {
namespace {

constexpr std::size_t scanned_per_piece = 1 << 15;

/// Only their bits are read.
std::span<const cell> as_words(const void* numbers, std::size_t count) {
    return {static_cast<const cell*>(numbers), count};
}

}  // namespace

HWY_EXPORT(all_pass);
HWY_EXPORT(scan_less);
HWY_EXPORT(scan_between);
HWY_EXPORT(write_truths);
HWY_EXPORT(scan_types);
HWY_EXPORT(scan_bounds);
HWY_EXPORT(convert);
HWY_EXPORT(convert_integers);
HWY_EXPORT(blank_either);
HWY_EXPORT(apply_bitmap);
HWY_EXPORT(write_bitmap);

bool are_zero_or_within(std::span<const cell> cells, double least, double most) {
    std::atomic<bool> all_are = true;
    parallel_for(cells.size(), scanned_per_piece, [&](std::size_t first, std::size_t last) {
        if (all_are && !HWY_DYNAMIC_DISPATCH(all_pass)(cells.subspan(first, last - first), least, most))
            all_are = false;
    });
    return all_are;
}

bool are_cells_already(std::span<const double> numbers) {
    using limits = std::numeric_limits<double>;
    return are_zero_or_within(as_words(numbers.data(), numbers.size()), limits::min(), limits::max());
}

type_set types_of(std::span<const cell> cells) {
    if (cells.size() > 8) return type_set::from_bits(HWY_DYNAMIC_DISPATCH(scan_types)(cells));
    type_set types;
    for (const cell each : cells) types |= each.type();
    return types;
}

cell_bounds bounds_of(std::span<const cell> cells) {
    const auto scan = [](std::span<const cell> piece) { return HWY_DYNAMIC_DISPATCH(scan_bounds)(piece); };
    cell_bounds whole = scan({});
    std::mutex mutex;
    parallel_for(cells.size(), scanned_per_piece, [&](std::size_t first, std::size_t last) {
        const cell_bounds part = scan(cells.subspan(first, last - first));
        const std::scoped_lock lock(mutex);
        whole = {std::min(whole.least, part.least), std::max(whole.greatest, part.greatest),
                 whole.are_whole && part.are_whole, std::max(whole.greatest_text_id, part.greatest_text_id)};
    });
    return whole;
}

cell first_error(std::span<const cell> cells) {
    return types_of(cells).has(value_type::error) ? *std::ranges::find_if(cells, &cell::is_error) : cell();
}

std::size_t count_less(std::span<const cell> cells, double bound) {
    return HWY_DYNAMIC_DISPATCH(scan_less)(cells, bound);
}

std::vector<double> numbers_between(std::span<const cell> cells, double least, double greatest) {
    // A whole number of vectors, since each is stored whole.
    std::array<double, 512> kept;
    std::vector<double> found;
    for (std::size_t first = 0; first < cells.size(); first += kept.size()) {
        const std::span<const cell> block = cells.subspan(first, std::min(kept.size(), cells.size() - first));
        const std::size_t count = HWY_DYNAMIC_DISPATCH(scan_between)(block, least, greatest, kept.data());
        found.insert(found.end(), kept.data(), kept.data() + count);
    }
    return found;
}

void convert_numbers(const double* numbers, bool nan_is_blank, std::span<cell> cells) {
    HWY_DYNAMIC_DISPATCH(convert)(as_words(numbers, cells.size()), nan_is_blank, cells);
}

bool convert_small_integers(const std::int64_t* integers, std::span<cell> cells) {
    return HWY_DYNAMIC_DISPATCH(convert_integers)(as_words(integers, cells.size()), cells);
}

void copy_blanking(std::span<const cell> cells, cell one, cell other, cell* out) {
    HWY_DYNAMIC_DISPATCH(blank_either)(cells, one, other, {out, cells.size()});
}

void blank_unmarked(const std::uint8_t* bitmap, std::size_t first_bit, std::span<cell> cells) {
    for (; first_bit % 8 != 0 && !cells.empty(); ++first_bit, cells = cells.subspan(1)) {
        if ((bitmap[first_bit / 8] >> first_bit % 8 & 1) == 0) cells[0] = cell();
    }
    HWY_DYNAMIC_DISPATCH(apply_bitmap)(bitmap + first_bit / 8, cells);
}

std::size_t mark_types(std::span<const cell> cells, type_set wanted, std::uint8_t* bitmap) {
    return HWY_DYNAMIC_DISPATCH(write_bitmap)(cells, wanted, bitmap);
}

void mark_truths(std::span<const cell> cells, std::uint8_t* bitmap) {
    HWY_DYNAMIC_DISPATCH(write_truths)(cells, bitmap);
}

}  // namespace filldown
#endif
