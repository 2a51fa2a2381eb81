// Uploads and downloads go through the staging ring, so that their size costs no staging memory.
#include "modules/vulkan/transfer.hpp"

#include <algorithm>
#include <cstring>

#include "modules/vulkan/staging_ring.hpp"

namespace filldown::vulkan {
namespace {

/// Calls `record(tile, first, length)` for each part of `size` bytes.
template <class Record>
void stream(context& gpu, std::size_t size, Record record) {
    staging_ring ring(gpu);
    const std::size_t step = ring.tile_bytes(size);
    for (std::size_t first = 0; first < size; first += step) {
        auto next = std::make_unique<tile>(gpu);
        record(*next, first, std::min(step, size - first));
        ring.push(std::move(next));
    }
    ring.finish();
}

}  // namespace

void upload(context& gpu, const host_layout& from, const buffer_range& to) {
    stream(gpu, to.size, [&](tile& next, std::size_t first, std::size_t length) {
        next.upload(from.part(first, length), to.part(first, length));
    });
}

void download(context& gpu, const buffer_range& from, const host_layout& to) {
    stream(gpu, from.size, [&](tile& next, std::size_t first, std::size_t length) {
        next.download(from.part(first, length), to.part(first, length));
    });
}

void upload(context& gpu, const std::byte* from, const buffer_range& to) {
    upload(gpu, host_layout(const_cast<std::byte*>(from), to.size), to);
}

void download(context& gpu, const buffer_range& from, std::byte* to) {
    download(gpu, from, host_layout(to, from.size));
}

void copy_on_device(context& gpu, const buffer_range& from, const buffer_range& to) {
    if (from.size == 0) return;
    batch commands(gpu);
    if (from.shared_with(to).size == 0) {
        commands.copy(from, to);
    } else {
        // Vulkan cannot copy between ranges that overlap.
        const buffer_range between = commands.scratch(from.size);
        commands.copy(from, between);
        commands.copy(between, to);
    }
    commands.run();
}

void copy_array(context& gpu, const array_ref& from, const array_ref& to) {
    require(from.count == to.count && size_of(from.type) == size_of(to.type),
            "the arrays of a copy differ in length or type");
    if (from.count == 0) return;
    if (from.resident && to.resident) return copy_on_device(gpu, resident_range(from), resident_range(to));
    if (from.resident) return download(gpu, resident_range(from), host_bytes(to).data());
    if (to.resident) return upload(gpu, host_bytes(from).data(), resident_range(to));
    std::memmove(host_bytes(to).data(), host_bytes(from).data(), from.size_in_bytes());
}

buffer_range resident_range(const array_ref& array) {
    const buffer_range& whole = array.resident->memory.range();
    const std::size_t capacity = whole.size / size_of(array.type);
    require(array.offset <= capacity && array.count <= capacity - array.offset,
            "an array reaches past the end of its memory");
    return whole.part(array.offset * size_of(array.type), array.size_in_bytes());
}

std::span<std::byte> host_bytes(const array_ref& array) {
    if (array.count == 0) return {};
    require(array.host != nullptr, "an array has elements but no memory");
    return {array.host_bytes(), array.size_in_bytes()};
}

}  // namespace filldown::vulkan
