// The engine's array operations.
#include "modules/vulkan/kernels/kernels.hpp"

namespace filldown::vulkan {
namespace {

[[noreturn]] void refuse() { throw engine_error(status_code::unsupported, "the Vulkan engine has no such kernel"); }

}  // namespace

void scan(context&, scan_kind, const array_ref&, const array_ref&) { refuse(); }
void reduce(context&, reduction, const array_ref&, const array_ref&) { refuse(); }
void sort(context&, const array_ref&, const array_ref&, const array_ref&, const array_ref&) { refuse(); }
void gather(context&, const array_ref&, const array_ref&, const array_ref&) { refuse(); }
void run_shader(context&, const shader_job&) { refuse(); }

}  // namespace filldown::vulkan
