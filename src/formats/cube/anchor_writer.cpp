// Cube's parser is a grammar of its own, which takes just this order, these quotes and five
// escapes.

#include "formats/cube/anchor_writer.h"

#include <fmt/core.h>

#include <map>

#include "base/text.h"
#include "formats/cube/names.h"

namespace waitscope::formats::cube {
namespace {

using profile::CallPathId;
using profile::MetricId;
using profile::Profile;
using trace::LocationId;
using trace::LocationKind;

template <class Id, class ParentOf>
std::vector<Id> in_preorder(IdRange<Id> ids, ParentOf&& parent_of) {
    std::map<Id, std::vector<Id>> children;
    for (const Id id : ids) {
        children[parent_of(id)].push_back(id);
    }
    std::vector<Id> order;
    for (std::vector<Id> stack(children[none<Id>].rbegin(), children[none<Id>].rend());
         !stack.empty();) {
        order.push_back(stack.back());
        stack.pop_back();
        stack.insert(stack.end(), children[order.back()].rbegin(), children[order.back()].rend());
    }
    return order;
}

// XML has no way to write control characters or broken UTF-8, so they are spelled out.
std::string escaped(std::string_view text) {
    constexpr std::string_view special = "&<>'\"";
    constexpr const char* entities[] = {"&amp;", "&lt;", "&gt;", "&apos;", "&quot;"};
    std::string result;
    for (const char letter : spelled_out(text)) {
        const size_t index = special.find(letter);
        result += index == std::string_view::npos ? std::string_view(&letter, 1) : entities[index];
    }
    return result;
}

std::string_view type_of(const profile::Metric& metric, bool is_whole) {
    if (metric.fold != profile::Fold::Sum) {
        return metric.fold == profile::Fold::Least ? "MINDOUBLE" : "MAXDOUBLE";
    }
    return is_whole ? "INT64" : "DOUBLE";
}

class AnchorWriter {
public:
    AnchorWriter(const analysis::Result& result, const Layout& layout)
        : result_(result), profile_(result.profile), layout_(layout) {}

    std::string text() {
        add("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<cube version=\"{}\">\n",
            profile_.devices.empty() ? "4.4" : "4.7");
        write_facts();
        add("<doc>\n<mirrors>\n</mirrors>\n</doc>\n<metrics>\n");
        write_metrics();
        add("</metrics>\n<program>\n");
        write_program();
        add("</program>\n<system>\n");
        write_system();
        add("<topologies>\n</topologies>\n</system>\n</cube>\n");
        return std::move(text_);
    }

private:
    template <class... Values>
    void add(fmt::format_string<Values...> format, Values&&... values) {
        fmt::format_to(std::back_inserter(text_), format, std::forward<Values>(values)...);
    }

    void element(std::string_view name, std::string_view content) {
        add("<{0}>{1}</{0}>\n", name, escaped(content));
    }

    template <class Value>
    void attribute(std::string_view name, const Value& value) {
        add("<attr key=\"{}\" value=\"{}\"/>\n", name, escaped(fmt::format("{}", value)));
    }

    // Closes the open elements that are not the next one's ancestors.
    template <class Id>
    void close_to(std::vector<Id>& open, Id parent, std::string_view name) {
        for (; !open.empty() && open.back() != parent; open.pop_back()) {
            add("</{}>\n", name);
        }
    }

    void write_facts() {
        attribute("Creator", "waitscope");
        attribute("CUBE_CT_AGGR", "SUM");
        attribute(key::format, key::format_version);
        attribute(key::added_root, layout_.adds_root);
        attribute(key::summary, result_.run.is_summary);
        attribute(key::difference, result_.run.is_difference);
        attribute(key::seconds, result_.run.seconds);
        attribute(key::paused_seconds, result_.run.paused_seconds);
        for (const auto& [name, value] : result_.efficiency.figures()) {
            attribute(key::efficiency + name, value);
        }
        attribute(key::patterns, result_.patterns == analysis::Patterns::All ? "all" : "scalasca");
        for (const trace::Problem& problem : result_.problems) {
            attribute(key::problem + std::string(trace::name_of(problem.kind)),
                      fmt::format("{} {}", problem.count, problem.example));
        }
    }

    void write_metrics() {
        std::vector<MetricId> open;
        size_t number = 0;
        for (const auto& [id, is_whole] : layout_.metrics) {
            const profile::Metric& metric = profile_.metrics[id];
            close_to(open, parent_in_cube(profile_, id), "metric");
            open.push_back(id);
            add("<metric id=\"{}\" type=\"EXCLUSIVE\">\n", number++);
            element("disp_name", profile_.metrics[id].title);
            element("uniq_name", metric.name);
            element("dtype", type_of(metric, is_whole));
            element("uom",
                    metric.unit == "s" ? "sec" : (metric.unit == "count" ? "occ" : metric.unit));
            element("url", "");
            element("descr", profile_.metrics[id].explanation);
        }
        close_to(open, none<MetricId>, "metric");
    }

    void write_region(size_t number, const trace::Region& region) {
        add("<region id=\"{}\" mod=\"{}\" begin=\"{}\" end=\"-1\">\n", number, escaped(region.file),
            region.line == 0 ? -1 : int64_t{region.line});
        element("name", region.name);
        element("mangled_name", region.name);
        element("paradigm", word_for(region.paradigm, paradigm_words));
        element("role", word_for(region.role, role_words));
        add("<url></url>\n<descr></descr>\n</region>\n");
    }

    void write_program() {
        for (const trace::RegionId region : profile_.regions.ids()) {
            write_region(raw(region), profile_.regions[region]);
        }
        if (layout_.adds_root) {
            write_region(profile_.regions.size(), {"(all)", "", 0, trace::RegionRole::Artificial,
                                                   trace::Paradigm::MeasurementSystem});
            add("<cnode id=\"0\" calleeId=\"{}\">\n", profile_.regions.size());
        }
        std::vector<CallPathId> open;
        for (const CallPathId path : std::span(layout_.paths).subspan(layout_.adds_root ? 1 : 0)) {
            close_to(open, profile_.paths[path].parent, "cnode");
            open.push_back(path);
            add("<cnode id=\"{}\" calleeId=\"{}\">\n", layout_.row_of_path[path],
                raw(profile_.paths[path].region));
        }
        close_to(open, none<CallPathId>, "cnode");
        text_ += layout_.adds_root ? "</cnode>\n" : "";
    }

    void open_node(const std::string& kind, const std::string& name) {
        add("<systemtreenode Id=\"{}\">\n", nodes_++);
        element("name", kind + " " + name);
        element("class", kind);
    }

    void write_group(std::span<const LocationId> members) {
        constexpr const char* types[] = {"thread", "accelerator stream", "metric"};
        const profile::Location& first = profile_.locations[members.front()];
        const std::string process = fmt::format("Rank {}", first.rank);
        const bool is_device = first.device != none<trace::DeviceId>;
        add("<locationgroup Id=\"{}\">\n", groups_++);
        element("name", is_device ? "Streams of " + process : process);
        add("<rank>{}</rank>\n<type>{}</type>\n", first.rank,
            is_device ? "accelerator" : "process");
        if (is_device) {
            attribute(key::creator, process);
        }
        for (const LocationId id : members) {
            const profile::Location& location = profile_.locations[id];
            add("<location Id=\"{}\">\n", layout_.column_of_location[id]);
            element("name", location.name);
            add("<rank>{}</rank>\n<type>{}</type>\n</location>\n", location.thread,
                types[raw(location.kind)]);
        }
        add("</locationgroup>\n");
    }

    // Calls write(part) for each run of locations with the same key.
    template <class Key, class Write>
    void for_each_run(std::span<const LocationId> all, Key profile::Location::*key, Write&& write) {
        for (auto first = all.begin(), last = first; first != all.end(); first = last) {
            last = std::find_if(first, all.end(), [&](LocationId id) {
                return profile_.locations[id].*key != profile_.locations[*first].*key;
            });
            write(std::span(first, last), profile_.locations[*first].*key);
        }
    }

    void write_device(std::span<const LocationId> locations, trace::DeviceId device) {
        if (device != none<trace::DeviceId>) {
            open_node(profile_.devices[device].kind, profile_.devices[device].name);
        }
        for_each_run(locations, &profile::Location::rank,
                     [&](auto group, uint32_t /*rank*/) { write_group(group); });
        text_ += device != none<trace::DeviceId> ? "</systemtreenode>\n" : "";
    }

    void write_system() {
        open_node("machine", "Linux");
        for_each_run(layout_.locations, &profile::Location::host,
                     [&](auto on_host, const std::string& host) {
                         open_node("node", host);
                         for_each_run(on_host, &profile::Location::device,
                                      [&](auto part, trace::DeviceId device) {
                                          write_device(part, device);
                                      });
                         add("</systemtreenode>\n");
                     });
        add("</systemtreenode>\n");
    }

    const analysis::Result& result_;
    const Profile& profile_;
    const Layout& layout_;
    std::string text_;
    size_t nodes_ = 0;
    size_t groups_ = 0;
};

// A host's own groups come before its devices.
std::vector<LocationId> in_tree_order(const Profile& profile) {
    std::map<std::string_view, size_t> hosts;
    for (const profile::Location& location : profile.locations) {
        hosts.try_emplace(location.host, hosts.size());
    }
    std::vector<LocationId> order(profile.locations.ids().begin(), profile.locations.ids().end());
    const auto key = [&](LocationId id) {
        const profile::Location& location = profile.locations[id];
        return std::tuple(hosts[location.host], location.device != none<trace::DeviceId>,
                          location.device);
    };
    std::stable_sort(order.begin(), order.end(),
                     [&](LocationId a, LocationId b) { return key(a) < key(b); });
    return order;
}

}  // namespace

MetricId parent_in_cube(const Profile& profile, MetricId metric) {
    return metric == "omp_idle_threads"_metric ? "time"_metric : profile.metrics[metric].parent;
}

Layout::Layout(const Profile& profile)
    : paths(in_preorder(profile.paths.ids(),
                        [&](CallPathId path) { return profile.paths[path].parent; })),
      row_of_path(profile.paths.size()),
      locations(in_tree_order(profile)),
      column_of_location(profile.locations.size()) {
    for (const MetricId id : in_preorder(
             profile.metrics.ids(), [&](MetricId each) { return parent_in_cube(profile, each); })) {
        if (profile.metrics[id].is_held) {
            metrics.push_back({id});
        }
    }
    adds_root = std::count_if(profile.paths.begin(), profile.paths.end(), [](const auto& path) {
                    return path.parent == none<CallPathId>;
                }) != 1;
    for (uint32_t index = 0; index < paths.size(); ++index) {
        row_of_path[paths[index]] = index + (adds_root ? 1 : 0);
    }
    if (adds_root) {
        paths.insert(paths.begin(), none<CallPathId>);
    }
    for (uint32_t index = 0; index < locations.size(); ++index) {
        column_of_location[locations[index]] = index;
    }
}

std::string anchor_of(const analysis::Result& result, const Layout& layout) {
    return AnchorWriter(result, layout).text();
}

}  // namespace waitscope::formats::cube
