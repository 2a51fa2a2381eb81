// Typed arrays, as engines see them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace filldown {

enum class element_type : std::uint32_t {
    uint32,
    float32,
    float64,
    cell,  ///< A 64-bit spreadsheet value. Engines move it as it is.
};

constexpr std::size_t size_of(element_type type) {
    return type == element_type::uint32 || type == element_type::float32 ? 4 : 8;
}

/// Memory that an engine owns. Only the engine that allocated it may be given it.
struct resident_array;

/// `count` elements from element `offset`, of either a resident array or host memory. It owns nothing.
struct array_ref {
    resident_array* resident = nullptr;
    void* host = nullptr;  ///< Used when `resident` is null; never assumed unchanged between calls.
    element_type type = element_type::float64;
    std::size_t offset = 0;
    std::size_t count = 0;

    array_ref part(std::size_t first, std::size_t length) const {
        return {resident, host, type, offset + first, length};
    }
    std::byte* host_bytes() const { return static_cast<std::byte*>(host) + offset * size_of(type); }
    std::size_t size_in_bytes() const { return count * size_of(type); }
};

}  // namespace filldown
