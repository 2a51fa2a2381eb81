// Finds the bytes that give CSV its shape, with SIMD.
#pragma once

#include <cstdint>
#include <span>

namespace filldown::csv {

/// Sets a bit for each separator, quote, CR and LF in the next 64 bytes of `text` for each word of `marks`.
void find_marks(const char* text, char separator, std::span<std::uint64_t> marks);

}  // namespace filldown::csv
