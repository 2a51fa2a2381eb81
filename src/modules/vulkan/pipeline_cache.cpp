// A cache file is a checksum, then the driver's bytes. The checksum also covers the pipeline and the driver, so one
// test rejects a file that is another's, stale, cut short, or written by two processes at once.
#include "modules/vulkan/pipeline_cache.hpp"

#include <filesystem>
#include <fstream>
#include <vector>

namespace filldown::vulkan {
namespace {

/// A pipeline's key picks its file, and evicts whatever was there. That bounds the folder with no lock or index.
constexpr std::uint64_t file_count = 1024;
constexpr std::uintmax_t largest_file = 16 << 20;

digest key_for(const VkPhysicalDeviceProperties& driver, const digest& pipeline_identity) {
    const std::uint32_t versions[] = {driver.vendorID, driver.deviceID, driver.driverVersion};
    return digest_of(std::span(versions), digest_of(std::span(driver.pipelineCacheUUID), pipeline_identity));
}

/// Empty unless the file is sound: drivers are known to crash on bytes that they did not write.
std::vector<char> read_checked(const std::string& path, const digest& key) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(path, error);
    if (error || size <= sizeof(digest) || size > largest_file) return {};

    digest checksum{};
    std::vector<char> bytes(size - sizeof checksum);
    std::ifstream file(path, std::ios::binary);
    file.read(reinterpret_cast<char*>(checksum.data()), sizeof checksum).read(bytes.data(), std::ssize(bytes));
    if (checksum != digest_of(std::span(bytes), key)) bytes.clear();
    return bytes;
}

}  // namespace

pipeline_cache::pipeline_cache(device& owner, const std::string& folder, const digest& pipeline_identity)
    : device_(owner), key_(key_for(owner.physical().properties, pipeline_identity)) {
    if (folder.empty()) return;
    path_ = folder + "/" + std::to_string(key_[0] % file_count) + ".pipeline";
    const std::vector<char> bytes = read_checked(path_, key_);
    found_ = !bytes.empty();
    const VkPipelineCacheCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                         .initialDataSize = bytes.size(),
                                         .pInitialData = bytes.data()};
    cache_ = {owner, vkCreatePipelineCache, info, "create a pipeline cache"};
}

void pipeline_cache::save() const {
    if (found_ || path_.empty()) return;
    std::size_t size = 0;
    if (vkGetPipelineCacheData(device_.handle(), handle(), &size, nullptr) != VK_SUCCESS || size > largest_file) return;
    std::vector<char> bytes(size);
    if (vkGetPipelineCacheData(device_.handle(), handle(), &size, bytes.data()) != VK_SUCCESS) return;
    bytes.resize(size);

    std::error_code ignored;
    std::filesystem::create_directories(std::filesystem::path(path_).parent_path(), ignored);
    const digest checksum = digest_of(std::span(bytes), key_);
    std::ofstream file(path_, std::ios::binary);
    file.write(reinterpret_cast<const char*>(checksum.data()), sizeof checksum).write(bytes.data(), std::ssize(bytes));
}

}  // namespace filldown::vulkan
