// Reads and changes the .rels parts and [Content_Types].xml.
#include "io/xlsx/relationships.hpp"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include "io/xlsx/markup.hpp"
#include "value/collation.hpp"

namespace filldown::xlsx {
namespace {

constexpr char content_types_name[] = "[Content_Types].xml";

std::string list_name_of(std::string_view owner) {
    return fmt::format("{}_rels/{}.rels", folder_of(owner), owner.substr(folder_of(owner).size()));
}

std::string resolved(std::string_view owner, std::string_view target) {
    const std::string path = std::string(target.starts_with('/') ? "" : folder_of(owner)).append(target);
    std::vector<absl::string_view> steps;
    for (const absl::string_view step : absl::StrSplit(path, absl::ByAnyChar("/\\"), absl::SkipEmpty())) {
        if (step == ".." && !steps.empty()) steps.pop_back();
        if (step != ".." && step != ".") steps.push_back(step);
    }
    return absl::StrJoin(steps, "/");
}

pugi::xml_node override_of(const document& types, std::string_view part_name) {
    return types.root().find_child([&](pugi::xml_node entry) {
        return equal_ignoring_case(resolved("", entry.attribute("PartName").value()), resolved("", part_name));
    });
}

}  // namespace

relationships::relationships(const package& parts, std::string_view owner) {
    const part* list = parts.find(list_name_of(owner));
    if (list == nullptr) return;
    const document links(*list);
    for (const pugi::xml_node link : children(links.root(), "Relationship")) {
        if (std::string_view(link.attribute("TargetMode").value()) == "External") continue;
        by_id_.emplace(link.attribute("Id").value(), all_.size());
        all_.push_back({link.attribute("Id").value(), link.attribute("Type").value(),
                        resolved(owner, link.attribute("Target").value())});
    }
}

const relationship* relationships::with_id(std::string_view id) const {
    const auto found = by_id_.find(std::string(id));
    return found != by_id_.end() ? &all_[found->second] : nullptr;
}

const relationship* relationships::of_kind(std::string_view kind) const {
    const auto found =
        std::find_if(all_.begin(), all_.end(), [&](const relationship& link) { return link.kind() == kind; });
    return found != all_.end() ? &*found : nullptr;
}

const part* find_related(const package& parts, const relationships& links, std::string_view kind) {
    const relationship* link = links.of_kind(kind);
    return link != nullptr ? parts.find(link->target) : nullptr;
}

std::string_view folder_of(std::string_view part_name) { return part_name.substr(0, part_name.rfind('/') + 1); }

std::string add_related(package& parts, std::string_view owner, part added, const std::string& type,
                        const std::string& content_type) {
    const std::string list_name = parts.require(list_name_of(owner)).name;
    const document links(parts.require(list_name));
    std::string id;
    for (std::size_t number = children(links.root(), "Relationship").size() + 1;
         id.empty() || links.root().find_child_by_attribute("Id", id.c_str()); ++number)
        id = fmt::format("rId{}", number);
    add_child(links.root(), "Relationship",
              {{"Id", id}, {"Type", type}, {"Target", added.name.substr(folder_of(owner).size())}});
    parts.put(links.to_part(list_name));
    set_content_type(parts, added.name, content_type);
    parts.put(std::move(added));
    return id;
}

void remove_related(package& parts, std::string_view owner, std::string_view kind) {
    const relationships known(parts, owner);
    const relationship* link = known.of_kind(kind);
    if (link == nullptr) return;
    const std::string list_name = parts.require(list_name_of(owner)).name;
    const document links(parts.require(list_name)), types(parts.require(content_types_name));
    links.root().remove_child(links.root().find_child_by_attribute("Id", link->id.c_str()));
    types.root().remove_child(override_of(types, link->target));
    parts.put(links.to_part(list_name));
    parts.put(types.to_part(content_types_name));
    parts.remove(link->target);
}

void set_content_type(package& parts, std::string_view part_name, const std::string& content_type) {
    const document types(parts.require(content_types_name));
    pugi::xml_node entry = override_of(types, part_name);
    if (entry.attribute("ContentType").value() == content_type) return;
    if (!entry) entry = add_child(types.root(), "Override", {{"PartName", fmt::format("/{}", part_name)}});
    set_attribute(entry, "ContentType", content_type);
    parts.put(types.to_part(content_types_name));
}

}  // namespace filldown::xlsx
