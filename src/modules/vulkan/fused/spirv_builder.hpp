// Assembles a SPIR-V compute module of one function.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <spirv/unified1/spirv.hpp>
#include <vector>

namespace filldown::vulkan {

using spirv_id = std::uint32_t;
using spirv_words = std::vector<std::uint32_t>;
using spirv_operands = std::initializer_list<std::uint32_t>;

class spirv_builder {
public:
    spirv_builder();

    spirv_id new_id() { return next_id_++; }
    /// A module may have 4,194,303 ids.
    bool nearly_full() const { return next_id_ > 4'000'000; }

    void need(spv::Capability capability);
    void set_mode(spv::ExecutionMode mode, spirv_operands operands);
    void decorate(spirv_id target, spv::Decoration decoration, spirv_operands operands = {});

    /// Asking twice for a type or a constant gives the same id.
    spirv_id type(spv::Op operation, spirv_operands operands = {});
    spirv_id constant(spv::Op operation, spirv_id of_type, spirv_operands operands = {});
    spirv_id pointer_type(spv::StorageClass storage, spirv_id to) { return type(spv::OpTypePointer, {storage, to}); }
    /// A buffer's layout, with one member.
    spirv_id block_type(spirv_id member, bool writable);
    spirv_id variable(spv::StorageClass storage, spirv_id of_type);

    /// These add to the function.
    void statement(spv::Op operation, spirv_operands operands);
    spirv_id value(spv::Op operation, spirv_id of_type, spirv_operands operands);
    spirv_id standard_function(std::uint32_t function, spirv_id of_type, spirv_id argument);
    void begin_block(spirv_id label);
    void jump_and_begin(spirv_id target, spirv_id next_label);

    /// What is added until `end_if` runs only where the condition holds.
    struct open_if {
        spirv_id header;
        spirv_id merge;
    };
    open_if begin_if(spirv_id condition);
    /// Returns the last block inside.
    spirv_id end_if(const open_if& open);

    spirv_words finish() const;

private:
    /// The id of a declaration, and whether it is new.
    std::pair<spirv_id, bool> id_for(spirv_words key);

    spirv_id next_id_ = 1;
    const spirv_id main_ = new_id();
    const spirv_id standard_library_ = new_id();
    const spirv_id first_block_ = new_id();
    spirv_id current_block_ = first_block_;

    std::map<spirv_words, spirv_id> known_;
    spirv_words capabilities_, interface_, modes_, decorations_, declarations_, function_start_, body_;
};

}  // namespace filldown::vulkan
