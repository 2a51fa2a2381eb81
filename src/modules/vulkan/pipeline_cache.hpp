// The driver's compiled form of one pipeline, kept on disk between runs.
#pragma once

#include <string>

#include "modules/vulkan/digest.hpp"
#include "modules/vulkan/owned.hpp"

namespace filldown::vulkan {

/// A file that is missing, stale, damaged or unwritable only costs a compilation.
class pipeline_cache {
public:
    pipeline_cache(device& owner, const std::string& folder, const digest& pipeline_identity);

    VkPipelineCache handle() const { return cache_.get(); }
    /// Writes the file, unless it was sound when it was read.
    void save() const;

private:
    device& device_;
    digest key_;
    std::string path_;
    bool found_ = false;
    owned<VkPipelineCache, vkDestroyPipelineCache> cache_;
};

}  // namespace filldown::vulkan
