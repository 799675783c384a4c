// The efficiencies by their names in JSON.

#include "analysis/result.h"

namespace waitscope::analysis {
namespace {

// Calls visit(name, figure) for those that there are.
template <class Whole, class Visit>
void for_each_figure(Whole& efficiency, Visit&& visit) {
    const auto visit_factors = [&](const std::string& prefix, auto& factors) {
        visit(prefix + "parallel", factors.parallel);
        visit(prefix + "load_balance", factors.load_balance);
        visit(prefix + "communication", factors.communication);
    };
    visit_factors("", efficiency.overall);
    if (efficiency.serialisation && efficiency.transfer) {
        visit("serialisation", *efficiency.serialisation);
        visit("transfer", *efficiency.transfer);
    }
    if (efficiency.mpi && efficiency.threads) {
        visit_factors("mpi_", *efficiency.mpi);
        visit_factors("thread_", *efficiency.threads);
    }
    if (efficiency.devices) {
        visit_factors("device_", *efficiency.devices);
        visit("device_orchestration", efficiency.devices->orchestration);
        visit("device_offload", efficiency.devices->offload);
    }
}

}  // namespace

Efficiency::Figures Efficiency::figures() const {
    Figures all;
    for_each_figure(*this,
                    [&](const std::string& name, double value) { all.emplace_back(name, value); });
    return all;
}

Efficiency Efficiency::of(const Figures& figures) {
    const std::map<std::string, double> known(figures.begin(), figures.end());
    Efficiency efficiency;
    if (known.contains("transfer")) {
        efficiency.serialisation = efficiency.transfer = 1;
    }
    if (known.contains("mpi_parallel")) {
        efficiency.mpi = efficiency.threads = Factors{};
    }
    if (known.contains("device_parallel")) {
        efficiency.devices = DeviceFactors{};
    }
    for_each_figure(efficiency, [&](const std::string& name, double& value) {
        value = known.contains(name) ? known.at(name) : value;
    });
    return efficiency;
}

Efficiency Efficiency::with_all_figures() {
    return {0, {}, 1, 1, Factors{}, Factors{}, DeviceFactors{}};
}

}  // namespace waitscope::analysis
