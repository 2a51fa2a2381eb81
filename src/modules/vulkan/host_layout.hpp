// Where some arrays in host memory go in one buffer. Bytes that several of them share go there once.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace filldown::vulkan {

class host_layout {
public:
    struct piece {
        std::byte* host;
        std::size_t size;
        std::size_t offset;  ///< In the buffer
    };

    /// Any number of arrays, which keep their alignment.
    explicit host_layout(std::vector<std::span<std::byte>> arrays = {});
    /// One array, at the start of the buffer.
    host_layout(std::byte* host, std::size_t size) : pieces_{{host, size, 0}} {}

    std::span<const piece> pieces() const { return pieces_; }
    std::size_t size() const { return pieces_.empty() ? 0 : pieces_.back().offset + pieces_.back().size; }
    bool has_overlaps() const { return has_overlaps_; }

    /// The offset of a byte of one of the arrays.
    std::size_t offset_of(const std::byte* host) const;
    /// What lies in a part of the buffer, with offsets from the start of that part.
    host_layout part(std::size_t first, std::size_t length) const;

private:
    std::vector<piece> pieces_;
    bool has_overlaps_ = false;
};

}  // namespace filldown::vulkan
