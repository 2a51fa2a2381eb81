// Gives equal strings of a column one id, where that is cheap, so that what is derived from each is derived once.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>
#include <string_view>
#include <vector>

#include "value/text_pool.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace filldown::csv {

/// Any thread may use it, without a lock. It never grows: a string that finds no room just gets an id of its own.
class shared_texts {
public:
    explicit shared_texts(std::size_t rows) : slots_(std::bit_ceil(std::min(2 * rows + probes, most_slots))) {}

    cell add(std::string_view text, text_pool::writer& writer, const text_pool& pool) {
        const std::uint64_t hash = XXH3_64bits(text.data(), text.size());
        const std::uint64_t tag = hash & ~cell_bits::payload;
        for (std::size_t probe = 0; probe < probes; ++probe) {
            std::atomic<std::uint64_t>& slot = slots_[(hash & (slots_.size() - 1)) ^ probe];
            const std::uint64_t held = slot.load(std::memory_order_acquire);
            if (held == 0) {
                const cell added = writer.add(text);
                slot.store(tag | added.text_id(), std::memory_order_release);
                return added;
            }
            const cell known = cell::from_text_id(static_cast<std::uint32_t>(held));
            if ((held & ~cell_bits::payload) == tag && pool.view(known) == text) return known;
        }
        return writer.add(text);
    }

private:
    static constexpr std::size_t probes = 4, most_slots = 1 << 16;

    /// The high half of a string's hash, over its id.
    std::vector<std::atomic<std::uint64_t>> slots_;
};

}  // namespace filldown::csv
