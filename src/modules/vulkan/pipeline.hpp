// A compute pipeline, with its layouts.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "modules/vulkan/owned.hpp"
#include "modules/vulkan/recent_cache.hpp"

namespace filldown::vulkan {

struct context;

/// A storage or a uniform buffer of descriptor set 0.
struct descriptor_slot {
    std::uint32_t binding;
    VkDescriptorType type;
};

struct specialization {
    std::uint32_t id;
    std::uint32_t size;  ///< Of the constant's type, in bytes; 4 for a boolean.
    std::uint64_t bits;
};

struct pipeline_description {
    std::span<const std::uint32_t> spirv;
    const char* entry_point = "main";
    std::span<const descriptor_slot> slots = {};
    std::uint32_t push_constant_bytes = 0;
    std::span<const specialization> specializations = {};
    std::uint32_t subgroup_size = 0;  ///< Required, unless 0. Needs `subgroup_control.subgroupSizeControl`.
    bool full_subgroups = false;      ///< Needs `subgroup_control.computeFullSubgroups`.
    bool exact_floats = false;        ///< Whether to compile it `with_float_controls`.

    digest identity() const;
};

class pipeline {
public:
    /// Compiles, through the cache on disk. `pipeline_for` also remembers the result.
    pipeline(context& gpu, const pipeline_description& description);

    VkPipeline handle() const { return pipeline_.get(); }
    VkPipelineLayout layout() const { return layout_.get(); }
    VkDescriptorSetLayout set_layout() const { return set_layout_.get(); }
    std::span<const descriptor_slot> slots() const { return slots_; }

private:
    std::vector<descriptor_slot> slots_;
    owned<VkDescriptorSetLayout, vkDestroyDescriptorSetLayout> set_layout_;
    owned<VkPipelineLayout, vkDestroyPipelineLayout> layout_;
    owned<VkPipeline, vkDestroyPipeline> pipeline_;
};

/// Costs a hash of the description, once it has been compiled.
std::shared_ptr<const pipeline> pipeline_for(context& gpu, const pipeline_description& description);

}  // namespace filldown::vulkan
