#include "support/engines.hpp"

#include <cstdlib>

namespace filldown::test {

engine_options options_for(std::string name, bool strict) {
    return {
        .name = std::move(name), .strict = strict, .module_path = {FILLDOWN_BUILD_DIR "/.libs", FILLDOWN_BUILD_DIR}};
}

const engine& cpu_engine() { return all_engines().front(); }

bool has_vulkan() { return FILLDOWN_WITH_VULKAN != 0 && std::getenv("FILLDOWN_TEST_CPU_ONLY") == nullptr; }

const std::vector<engine>& all_engines() {
    static const std::vector<engine>& engines = *[] {
        setenv("FILLDOWN_VULKAN_VALIDATE", "1", 0);
        auto* made = new std::vector{engine(options_for("cpu"))};
        if (has_vulkan()) made->emplace_back(options_for("vulkan"));
        return made;
    }();
    return engines;
}

}  // namespace filldown::test
