if WITH_VULKAN
pkglib_LTLIBRARIES = filldown-vulkan.la
filldown_vulkan_la_CXXFLAGS = $(AM_CXXFLAGS) -fvisibility=hidden
filldown_vulkan_la_LDFLAGS = $(AM_LDFLAGS) -module -avoid-version -Wl,--version-script=$(srcdir)/src/modules/vulkan/exports.map
filldown_vulkan_la_LIBADD = $(VULKAN_LIBS) $(SPIRV_LIBS) $(FMT_LIBS) $(XXHASH_LIBS)
filldown_vulkan_la_SOURCES = \
	src/modules/vulkan/barriers.cpp \
	src/modules/vulkan/barriers.hpp \
	src/modules/vulkan/batch.cpp \
	src/modules/vulkan/batch.hpp \
	src/modules/vulkan/buffer.hpp \
	src/modules/vulkan/command_buffer.cpp \
	src/modules/vulkan/command_buffer.hpp \
	src/modules/vulkan/context.hpp \
	src/modules/vulkan/descriptor_pool.cpp \
	src/modules/vulkan/descriptor_pool.hpp \
	src/modules/vulkan/device.cpp \
	src/modules/vulkan/device.hpp \
	src/modules/vulkan/device_array.cpp \
	src/modules/vulkan/device_array.hpp \
	src/modules/vulkan/digest.hpp \
	src/modules/vulkan/engine.cpp \
	src/modules/vulkan/engine.hpp \
	src/modules/vulkan/errors.cpp \
	src/modules/vulkan/errors.hpp \
	src/modules/vulkan/faults.cpp \
	src/modules/vulkan/faults.hpp \
	src/modules/vulkan/float_controls.cpp \
	src/modules/vulkan/float_controls.hpp \
	src/modules/vulkan/fused/emitter.cpp \
	src/modules/vulkan/fused/emitter.hpp \
	src/modules/vulkan/fused/evaluate.cpp \
	src/modules/vulkan/fused/evaluate.hpp \
	src/modules/vulkan/fused/fused_kernel.cpp \
	src/modules/vulkan/fused/fused_kernel.hpp \
	src/modules/vulkan/fused/kernel_memory.cpp \
	src/modules/vulkan/fused/kernel_memory.hpp \
	src/modules/vulkan/fused/parameters.hpp \
	src/modules/vulkan/fused/spirv_builder.cpp \
	src/modules/vulkan/fused/spirv_builder.hpp \
	src/modules/vulkan/host_layout.cpp \
	src/modules/vulkan/host_layout.hpp \
	src/modules/vulkan/instance.cpp \
	src/modules/vulkan/instance.hpp \
	src/modules/vulkan/kernels/find_keys.cpp \
	src/modules/vulkan/kernels/fold_groups.cpp \
	src/modules/vulkan/kernels/fold_windows.cpp \
	src/modules/vulkan/kernels/gather.cpp \
	src/modules/vulkan/kernels/job_checks.cpp \
	src/modules/vulkan/kernels/job_checks.hpp \
	src/modules/vulkan/kernels/kernels.hpp \
	src/modules/vulkan/kernels/launch.cpp \
	src/modules/vulkan/kernels/launch.hpp \
	src/modules/vulkan/kernels/range_kernels.hpp \
	src/modules/vulkan/kernels/run_shader.cpp \
	src/modules/vulkan/kernels/scan.cpp \
	src/modules/vulkan/kernels/scan.hpp \
	src/modules/vulkan/kernels/shader_interface.cpp \
	src/modules/vulkan/kernels/shader_interface.hpp \
	src/modules/vulkan/kernels/shader_support.cpp \
	src/modules/vulkan/kernels/sort.cpp \
	src/modules/vulkan/kernels/spirv_index.cpp \
	src/modules/vulkan/kernels/spirv_index.hpp \
	src/modules/vulkan/known_answers.cpp \
	src/modules/vulkan/known_answers.hpp \
	src/modules/vulkan/memory_block.cpp \
	src/modules/vulkan/memory_block.hpp \
	src/modules/vulkan/memory_pool.cpp \
	src/modules/vulkan/memory_pool.hpp \
	src/modules/vulkan/module.cpp \
	src/modules/vulkan/owned.hpp \
	src/modules/vulkan/physical_device.cpp \
	src/modules/vulkan/physical_device.hpp \
	src/modules/vulkan/pipeline.cpp \
	src/modules/vulkan/pipeline.hpp \
	src/modules/vulkan/pipeline_cache.cpp \
	src/modules/vulkan/pipeline_cache.hpp \
	src/modules/vulkan/recent_cache.hpp \
	src/modules/vulkan/settings.cpp \
	src/modules/vulkan/settings.hpp \
	src/modules/vulkan/staging_ring.cpp \
	src/modules/vulkan/staging_ring.hpp \
	src/modules/vulkan/transfer.cpp \
	src/modules/vulkan/transfer.hpp
endif
EXTRA_DIST += src/modules/vulkan/exports.map
