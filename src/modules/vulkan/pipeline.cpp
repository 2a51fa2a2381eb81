// Compiles SPIR-V into a compute pipeline.
#include "modules/vulkan/pipeline.hpp"

#include <chrono>
#include <cstddef>
#include <string_view>

#include "modules/vulkan/context.hpp"
#include "modules/vulkan/float_controls.hpp"
#include "modules/vulkan/pipeline_cache.hpp"

namespace filldown::vulkan {
namespace {

owned<VkDescriptorSetLayout, vkDestroyDescriptorSetLayout> make_set_layout(device& owner,
                                                                           std::span<const descriptor_slot> slots) {
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    for (const descriptor_slot& slot : slots)
        bindings.push_back({slot.binding, slot.type, 1, VK_SHADER_STAGE_COMPUTE_BIT});
    const VkDescriptorSetLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                               .bindingCount = static_cast<std::uint32_t>(bindings.size()),
                                               .pBindings = bindings.data()};
    return {owner, vkCreateDescriptorSetLayout, info, "create a descriptor set layout"};
}

owned<VkPipelineLayout, vkDestroyPipelineLayout> make_layout(device& owner, VkDescriptorSetLayout set,
                                                             std::uint32_t push_constant_bytes) {
    const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, push_constant_bytes};
    const VkPipelineLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                          .setLayoutCount = 1,
                                          .pSetLayouts = &set,
                                          .pushConstantRangeCount = push_constant_bytes ? 1U : 0U,
                                          .pPushConstantRanges = &range};
    return {owner, vkCreatePipelineLayout, info, "create a pipeline layout"};
}

/// The entries point into `constants` itself, where a narrow value starts its word on a little-endian host.
std::vector<VkSpecializationMapEntry> map_of(std::span<const specialization> constants) {
    std::vector<VkSpecializationMapEntry> entries;
    for (const specialization& constant : constants) {
        const std::size_t offset = entries.size() * sizeof constant + offsetof(specialization, bits);
        entries.push_back({constant.id, static_cast<std::uint32_t>(offset), constant.size});
    }
    return entries;
}

VkPipeline compile(device& owner, const pipeline_description& description, VkPipelineLayout layout,
                   VkPipelineCache cache) {
    const std::vector<std::uint32_t> code =
        description.exact_floats ? with_float_controls(description.spirv, owner.physical().properties_1_2)
                                 : std::vector(description.spirv.begin(), description.spirv.end());
    const VkShaderModuleCreateInfo module_info{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                               .codeSize = std::span(code).size_bytes(),
                                               .pCode = code.data()};
    const owned<VkShaderModule, vkDestroyShaderModule> shader(owner, vkCreateShaderModule, module_info,
                                                              "load a kernel");
    owner.check_health();  // What the validation layer refused could crash the driver.

    const std::vector<VkSpecializationMapEntry> entries = map_of(description.specializations);
    const VkSpecializationInfo constants{static_cast<std::uint32_t>(entries.size()), entries.data(),
                                         description.specializations.size_bytes(), description.specializations.data()};
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroup{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
        .requiredSubgroupSize = description.subgroup_size};
    VkPipelineShaderStageCreateInfo stage{.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                          .pNext = description.subgroup_size ? &subgroup : nullptr,
                                          .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                          .module = shader.get(),
                                          .pName = description.entry_point,
                                          .pSpecializationInfo = entries.empty() ? nullptr : &constants};
    if (description.full_subgroups) stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;

    const VkComputePipelineCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .stage = stage, .layout = layout};
    VkPipeline compiled = VK_NULL_HANDLE;
    check(vkCreateComputePipelines(owner.handle(), cache, 1, &info, nullptr, &compiled), "compile a kernel");
    return compiled;
}

}  // namespace

digest pipeline_description::identity() const {
    const std::uint32_t numbers[] = {push_constant_bytes, subgroup_size, full_subgroups, exact_floats};
    const std::string_view name = entry_point;
    const digest code = digest_of(std::span(name), digest_of(spirv));
    return digest_of(std::span(numbers), digest_of(specializations, digest_of(slots, code)));
}

pipeline::pipeline(context& gpu, const pipeline_description& description)
    : slots_(description.slots.begin(), description.slots.end()),
      set_layout_(make_set_layout(gpu.device, slots_)),
      layout_(make_layout(gpu.device, set_layout(), description.push_constant_bytes)) {
    const auto start = std::chrono::steady_clock::now();
    const pipeline_cache cache(gpu.device, gpu.options.cache_folder, description.identity());
    pipeline_ = {gpu.device, compile(gpu.device, description, layout(), cache.handle())};
    cache.save();
    gpu.totals.compile_seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    ++gpu.totals.kernels_compiled;
}

std::shared_ptr<const pipeline> pipeline_for(context& gpu, const pipeline_description& description) {
    return gpu.pipelines.find_or_build(description.identity(),
                                       [&] { return std::make_shared<pipeline>(gpu, description); });
}

}  // namespace filldown::vulkan
