// Starts a cache miss early.
#pragma once

#include <cstddef>

namespace filldown {

/// Takes a cache line for each 64 bytes of `size`, or part of them.
inline void prefetch(const void* object, std::size_t size) {
    constexpr std::size_t cache_line = 64;
    const auto* const bytes = static_cast<const char*>(object);
    for (std::size_t offset = 0; offset < size; offset += cache_line) __builtin_prefetch(bytes + offset);
    // Or g++ takes a function that only prefetches for one without effect, and drops its calls.
    asm volatile("");
}

}  // namespace filldown
