// Owners of libzip's objects.
#pragma once

#include <zip.h>

#include <memory>

namespace filldown::xlsx {

template <auto Release>
struct released_by {
    void operator()(auto* handle) const { Release(handle); }
};
using archive_handle = std::unique_ptr<zip_t, released_by<zip_discard>>;
using source_handle = std::unique_ptr<zip_source_t, released_by<zip_source_free>>;

/// Null if it fails. The source stays the caller's to free.
inline archive_handle open_archive(zip_source_t* source, int flags) {
    archive_handle archive(source != nullptr ? zip_open_from_source(source, flags, nullptr) : nullptr);
    if (archive) zip_source_keep(source);
    return archive;
}

}  // namespace filldown::xlsx
