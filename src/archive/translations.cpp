#include "archive/translations.h"

#include "archive/communicators.h"
#include "archive/live_header.h"
#include "archive/parallel.h"
#include "archive/process_definitions.h"
#include "archive/teams.h"

namespace waitscope::archive {
namespace {

// A runtime's threads are recorded as the program's own only if it is part of the executable.
bool is_openmp_worker(std::string_view outermost_region) {
    return outermost_region == "thread @gomp_thread_start" ||
           outermost_region.starts_with("thread @__kmp_launch_worker");
}

// The pipeline's steps for one thread: `read` and `write` run in parallel, `define` in order.
class Translator {
public:
    struct Item {
        NamedTree tree;
        std::vector<uint64_t> refs;  // By node.
    };

    Translator(const Ranks& ranks, const Clocks& clocks, const CodeNames& names,
               CallTrees& call_trees, otf2::ArchiveWriter& writer)
        : clocks_(clocks),
          names_(names),
          call_trees_(call_trees),
          writer_(writer),
          of_rank_(ranks.ranks.size()) {
        Communicators comms(writer, ranks);
        for (uint32_t rank = 0; rank < ranks.ranks.size(); ++rank) {
            if (ranks.ranks[rank].journal != nullptr) {
                comms.add_those_of(ranks.ranks[rank], of_rank_[rank]);
            }
        }
        add_teams(writer, ranks, of_rank_);
    }

    Item read(const RankThread& thread) const {
        Item item;
        if (thread.journal != nullptr) {
            item.tree.nodes = read_nodes(*thread.journal, thread.thread);
        }
        for (const record::layout::Node& node : item.tree.nodes) {
            item.tree.codes.push_back(names_.find(thread.rank, node));
        }
        return item;
    }

    // A rank's first thread completes the tables that all its threads share.
    void define(const RankThread& thread, Item& item) {
        if (thread.journal == nullptr) {
            return;
        }
        if (thread.thread == 0) {
            define_process(*thread.journal, thread.rank);
        }
        item.refs = call_trees_.add(*thread.journal, item.tree);
        note_facts(thread, item.tree);
    }

    void write(const RankThread& thread, Item& item, const otf2::ArchivePaths& archive) const {
        codec::Translation translation = of_rank_[thread.rank];
        if (thread.journal != nullptr) {
            const bool has_contexts = thread.journal->style != Style::Regions;
            translation
                .table(has_contexts ? codec::Mapping::CallingContext : codec::Mapping::Region)
                .dense = std::move(item.refs);
        }
        otf2::write_translation(archive, location_of(thread.rank, thread.thread), translation);
    }

    const CallTreeFacts& facts() const { return facts_; }

private:
    void define_process(const Journal& journal, uint32_t rank) {
        codec::Translation& translation = of_rank_[rank];
        processes_.add(journal, translation);
        translation.clock_offsets = clocks_.offsets(journal);
        for (const JournalMarker& marker : journal.markers) {
            const uint64_t time = codec::ClockInterpolator(translation.clock_offsets)(marker.time);
            writer_.add_marker(location_of(rank, marker.thread), time, marker.category,
                               marker.text);
        }
    }

    void note_facts(const RankThread& thread, const NamedTree& tree) {
        const Journal& journal = *thread.journal;
        if (!tree.nodes.empty() && is_openmp_worker(call_trees_.name_of(journal, tree, 0))) {
            facts_.ranks_with_static_openmp.insert(thread.rank);
        }
        for (const auto& [region, its_thread, node] : journal.throttled) {
            if (journal.regions->contains(region)) {
                facts_.throttled.insert(journal.regions->at(region).name);
            } else if (its_thread == thread.thread && node < tree.nodes.size()) {
                facts_.throttled.insert(call_trees_.name_of(journal, tree, node));
            }
        }
    }

    const Clocks& clocks_;
    const CodeNames& names_;
    CallTrees& call_trees_;
    otf2::ArchiveWriter& writer_;
    ProcessDefinitions processes_{writer_};
    std::vector<codec::Translation> of_rank_;
    CallTreeFacts facts_;
};

}  // namespace

CallTreeFacts write_translations(const Ranks& ranks, const Clocks& clocks, const CodeNames& names,
                                 CallTrees& call_trees, otf2::ArchiveWriter& writer,
                                 const otf2::ArchivePaths& archive) {
    using Item = Translator::Item;
    Translator translator(ranks, clocks, names, call_trees, writer);
    const std::vector<RankThread> threads = ranks.all_threads();
    run_pipeline_of_items(
        threads.size(), [&](size_t index) { return translator.read(threads[index]); },
        [&](size_t index, Item& item) { translator.define(threads[index], item); },
        [&](size_t index, Item& item) {
            if (threads[index].journal != nullptr || ranks.absent_have_files) {
                translator.write(threads[index], item, archive);
            }
        });
    return translator.facts();
}

}  // namespace waitscope::archive
