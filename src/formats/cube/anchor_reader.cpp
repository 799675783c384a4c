#include "formats/cube/anchor_reader.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <pugixml.hpp>

#include "base/text.h"
#include "formats/cube/names.h"

namespace waitscope::formats::cube {
namespace {

using profile::CallPathId;
using profile::Profile;
using pugi::xml_node;
using trace::LocationKind;

std::string gunzipped(const TarReader& tar, std::string packed) {
    z_stream stream{};
    stream.next_in = reinterpret_cast<Bytef*>(packed.data());
    stream.avail_in = static_cast<uInt>(packed.size());
    int status = inflateInit2(&stream, 16 + MAX_WBITS);
    std::string text;
    while (status == Z_OK && text.size() < size_t{1} << 32) {
        text.resize(stream.total_out + (size_t{1} << 20));
        stream.next_out = reinterpret_cast<Bytef*>(&text[stream.total_out]);
        stream.avail_out = 1U << 20;
        status = inflate(&stream, Z_NO_FLUSH);
    }
    text.resize(stream.total_out);
    inflateEnd(&stream);
    if (status != Z_STREAM_END) {
        tar.fail("is corrupt: its anchor.xml cannot be unpacked");
    }
    return text;
}

// CubePL's elements hold bare "<" and attributes without quotes, and we evaluate none of them.
std::string without_cubepl(std::string_view text) {
    std::string result;
    for (size_t start = 0; (start = text.find("<cubepl")) != std::string_view::npos;) {
        result += text.substr(0, start);
        const size_t end = text.find('>', text.find("</cubepl", start));
        text.remove_prefix(end == std::string_view::npos ? text.size() : end + 1);
    }
    return result.append(text);
}

// Gives our own files' texts the bytes back that XML cannot hold.
struct Respelling final : pugi::xml_tree_walker {
    bool for_each(xml_node& node) override {
        restore(node);
        for (const pugi::xml_attribute attribute : node.attributes()) {
            restore(attribute);
        }
        return true;
    }

    template <class Holder>
    static void restore(Holder holder) {
        if (contains(holder.value(), "\\x")) {
            holder.set_value(read_spelling(holder.value()).c_str());
        }
    }
};

// Calls visit(element, the number of its parent) in preorder, without recursion.
template <class Visit>
void for_each_nested(xml_node top, const char* name, Visit&& visit) {
    std::vector<std::pair<xml_node, uint32_t>> stack{{top.child(name), UINT32_MAX}};
    for (uint32_t number = 0; !stack.empty();) {
        const auto [element, parent] = stack.back();
        stack.pop_back();
        if (!element.empty()) {
            visit(element, parent);
            stack.emplace_back(element.next_sibling(name), parent);
            stack.emplace_back(element.child(name), number++);
        }
    }
}

void read_metrics(xml_node cube, Anchor& anchor) {
    for_each_nested(cube.child("metrics"), "metric", [&](xml_node metric, uint32_t parent) {
        const std::string unit = metric.child_value("uom");
        anchor.metrics.push_back(
            {metric.attribute("id").value(), metric.child_value("uniq_name"),
             metric.child_value("descr"),
             unit == "sec" ? "s" : (is_any(unit, {"occ", "#", ""}) ? "count" : unit),
             metric.child_value("dtype"), metric.attribute("type").as_string("EXCLUSIVE"),
             parent == UINT32_MAX ? "" : anchor.metrics[parent].name});
    });
}

class ProgramReader {
public:
    ProgramReader(const TarReader& tar, xml_node program, Profile& profile)
        : tar_(tar), profile_(profile) {
        for (const xml_node region : program.children("region")) {
            elements_[region.attribute("id").as_llong()] = region;
        }
    }

    // Nodes that differ only in their call sites or parameters are one call path here.
    CallPathId path_of(CallPathId parent, xml_node node) {
        const trace::RegionId region = region_of(node.attribute("calleeId").as_llong(-1));
        const auto [entry, is_new] = paths_.try_emplace({parent, region}, profile_.paths.next_id());
        if (is_new) {
            profile_.paths.add({parent, region});
        }
        return entry->second;
    }

private:
    trace::RegionId region_of(int64_t id) {
        if (!elements_.contains(id)) {
            tar_.fail(fmt::format(
                "is corrupt: its call tree has the region {}, which is not defined", id));
        }
        const xml_node element = elements_.at(id);
        trace::Region region{
            element.child_value("name"), element.attribute("mod").value(),
            static_cast<uint32_t>(std::max(0, element.attribute("begin").as_int())),
            meaning_of(element.child_value("role"), role_words),
            meaning_of(element.child_value("paradigm"), paradigm_words)};
        const auto [entry, is_new] = regions_.try_emplace(
            {region.name, region.file, region.line, region.role}, profile_.regions.next_id());
        if (is_new) {
            profile_.regions.add(std::move(region));
        }
        return entry->second;
    }

    const TarReader& tar_;
    Profile& profile_;
    std::map<int64_t, xml_node> elements_;
    std::map<std::tuple<std::string, std::string, uint32_t, trace::RegionRole>, trace::RegionId>
        regions_;
    std::map<std::pair<CallPathId, trace::RegionId>, CallPathId> paths_;
};

void read_program(const TarReader& tar, xml_node program, Anchor& anchor, Profile& profile) {
    ProgramReader reader(tar, program, profile);
    const bool has_added_root = anchor.attributes[key::added_root] == "true";
    for_each_nested(program, "cnode", [&](xml_node node, uint32_t parent) {
        const CallPathId caller =
            parent == UINT32_MAX ? none<CallPathId> : anchor.nodes[parent].path;
        anchor.nodes.push_back({parent, node.attribute("id").as_llong(),
                                parent == UINT32_MAX && has_added_root
                                    ? none<CallPathId>
                                    : reader.path_of(caller, node)});
    });
}

// Score-P puts a node's class before its name.
std::string own_name(xml_node node) {
    const std::string name = node.child_value("name");
    const std::string prefix = std::string(node.child_value("class")) + " ";
    return name.starts_with(prefix) ? name.substr(prefix.size()) : name;
}

LocationKind kind_of(xml_node location) {
    const std::string_view type = location.child_value("type");
    if (type == "metric") {
        return LocationKind::Metric;
    }
    return type == "gpu" || type.starts_with("accelerator") ? LocationKind::Stream
                                                            : LocationKind::Thread;
}

// CUBE 4.0 has machines, nodes, processes and threads, where later ones have nodes, groups and
// locations.
class SystemReader {
public:
    explicit SystemReader(xml_node system) {
        for (const pugi::xpath_node& found : system.select_nodes(".//locationgroup | .//process")) {
            groups_.push_back(found.node());
            if (!is_accelerator(found.node())) {
                ranks_[found.node().child_value("name")] =
                    found.node().child("rank").text().as_uint();
            }
        }
    }

    std::vector<trace::LocationId> read(const TarReader& tar, Profile& profile) {
        for (const xml_node group : groups_) {
            for (const xml_node location : group.children()) {
                if (is_any(location.name(), {"location", "thread"})) {
                    add(group, location, profile);
                }
            }
        }
        std::stable_sort(rows_.begin(), rows_.end(), [](const Row& a, const Row& b) {
            return std::tie(a.location.rank, a.location.kind, a.location.thread) <
                   std::tie(b.location.rank, b.location.kind, b.location.thread);
        });
        std::vector<trace::LocationId> columns(rows_.size(), none<trace::LocationId>);
        for (auto& [column, location] : rows_) {
            const bool follows =
                !profile.locations.empty() && profile.locations.back().rank == location.rank;
            location.thread = follows ? profile.locations.back().thread + 1 : 0;
            if (column >= columns.size() || columns[column] != none<trace::LocationId>) {
                tar.fail("is corrupt: its locations are not numbered from 0 without gaps");
            }
            columns[column] = profile.locations.add(std::move(location));
        }
        return columns;
    }

private:
    struct Row {
        size_t column;
        profile::Location location;
    };

    static bool is_accelerator(xml_node group) {
        return std::string_view(group.child_value("type")) == "accelerator";
    }

    uint32_t rank_of(xml_node group) const {
        const auto creator = ranks_.find(
            group.find_child_by_attribute("attr", "key", key::creator).attribute("value").value());
        return is_accelerator(group) && creator != ranks_.end()
                   ? creator->second
                   : group.child("rank").text().as_uint();
    }

    void add(xml_node group, xml_node element, Profile& profile) {
        const bool is_under_device =
            is_accelerator(group) &&
            std::string_view(group.parent().child_value("class")) != "node";
        const xml_node host = is_under_device ? group.parent().parent() : group.parent();
        profile::Location location{rank_of(group), element.child("rank").text().as_uint(),
                                   kind_of(element), element.child_value("name"), own_name(host)};
        if (location.kind == LocationKind::Stream) {
            const trace::Device device =
                is_under_device
                    ? trace::Device{group.parent().child_value("class"), own_name(group.parent())}
                    : trace::Device{"device", std::to_string(location.rank)};
            const auto [entry, is_new] =
                devices_.try_emplace({location.host, device.title()}, profile.devices.next_id());
            if (is_new) {
                profile.devices.add(device);
            }
            location.device = entry->second;
        }
        const pugi::xml_attribute id =
            element.attribute(element.attribute("Id").empty() ? "id" : "Id");
        rows_.push_back({id.as_ullong(), std::move(location)});
    }

    std::vector<xml_node> groups_;
    std::map<std::string, uint32_t> ranks_;
    std::map<std::pair<std::string, std::string>, trace::DeviceId> devices_;
    std::vector<Row> rows_;
};

}  // namespace

Anchor read_anchor(const TarReader& tar, Profile& profile) {
    const TarReader::Member* member = tar.find("anchor.xml");
    if (member == nullptr) {
        tar.fail("is truncated, or no CUBE4 file: it has no anchor.xml");
    }
    std::string text = tar.read(*member, 0, member->size);
    text = without_cubepl(text.starts_with("\x1f\x8b") ? gunzipped(tar, text) : text);
    pugi::xml_document document;
    const pugi::xml_parse_result parsed = document.load_buffer_inplace(
        text.data(), text.size(), pugi::parse_default | pugi::parse_ws_pcdata_single,
        pugi::encoding_utf8);
    if (parsed.status != pugi::status_ok) {
        tar.fail(fmt::format("is corrupt: its anchor.xml is no XML near byte {}: {}", parsed.offset,
                             parsed.description()));
    }
    const xml_node cube = document.child("cube");
    if (!cube.find_child_by_attribute("attr", "key", key::format).empty()) {
        Respelling respelling;
        document.traverse(respelling);
    }
    Anchor anchor;
    for (const xml_node attribute : cube.children("attr")) {
        anchor.attributes[attribute.attribute("key").value()] =
            attribute.attribute("value").value();
    }
    read_metrics(cube, anchor);
    read_program(tar, cube.child("program"), anchor, profile);
    anchor.columns = SystemReader(cube.child("system")).read(tar, profile);
    if (anchor.columns.empty() || anchor.nodes.empty()) {
        tar.fail("has no locations, or no call tree");
    }
    return anchor;
}

}  // namespace waitscope::formats::cube
