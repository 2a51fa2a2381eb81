// The engine's array operations; filldown/compute_engine.hpp says what each does. They throw `engine_error`.
#pragma once

#include "filldown/compute_engine.hpp"
#include "modules/vulkan/context.hpp"

namespace filldown::vulkan {

void scan(context& gpu, scan_kind kind, const array_ref& input, const array_ref& output);
void reduce(context& gpu, reduction kind, const array_ref& input, const array_ref& output);
void sort(context& gpu, const array_ref& keys, const array_ref& values, const array_ref& sorted_keys,
          const array_ref& sorted_values);
void gather(context& gpu, const array_ref& source, const array_ref& indices, const array_ref& output);
void run_shader(context& gpu, const shader_job& job);

}  // namespace filldown::vulkan
