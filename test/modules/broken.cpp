// Modules that the loader must refuse: one of another ABI version, and one without an entry point.
#include "filldown/module.hpp"

#ifdef WITH_ENTRY_POINT
const filldown::module_description* register_module() {
    static const filldown::module_description module = {filldown::module_abi_version + 1, sizeof module, "future"};
    return &module;
}
#endif
