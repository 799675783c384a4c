#include "profile/cells.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace waitscope::profile {
namespace {

bool comes_before(const Cell& a, const Cell& b) {
    return std::tie(a.location, a.path) < std::tie(b.location, b.path);
}

// Leaves out a sum that is no more than `noise` of its largest term.
std::vector<Cell> folded(const std::vector<Cell>& sorted, Fold fold, double noise) {
    std::vector<Cell> result;
    result.reserve(sorted.size());
    for (auto next = sorted.begin(); next != sorted.end();) {
        Cell cell = *next++;
        double largest = std::abs(cell.value);
        for (; next != sorted.end() && !comes_before(cell, *next); ++next) {
            cell.value = fold_values(fold, cell.value, next->value);
            largest = std::max(largest, std::abs(next->value));
        }
        if (std::abs(cell.value) > noise * largest) {
            result.push_back(cell);
        }
    }
    return result;
}

std::vector<Cell> merged(const std::vector<Cell>& left, const std::vector<Cell>& right) {
    std::vector<Cell> all(left.size() + right.size());
    std::merge(left.begin(), left.end(), right.begin(), right.end(), all.begin(), comes_before);
    return all;
}

constexpr double rounding = 1e-15;

}  // namespace

double fold_values(Fold fold, double a, double b) {
    if (fold == Fold::Sum) {
        return a + b;
    }
    return fold == Fold::Least ? std::min(a, b) : std::max(a, b);
}

std::vector<Cell> sum(const std::vector<Cell>& left, const std::vector<Cell>& right) {
    if (left.empty() || right.empty()) {
        return left.empty() ? right : left;
    }
    return folded(merged(left, right), Fold::Sum, 0);
}

std::vector<Cell> difference(const std::vector<Cell>& left, std::vector<Cell> right) {
    for (Cell& cell : right) {
        cell.value = -cell.value;
    }
    return folded(merged(left, right), Fold::Sum, rounding);
}

std::vector<Cell> combined(std::vector<Cell> cells, Fold fold) {
    std::stable_sort(cells.begin(), cells.end(), comes_before);
    return folded(cells, fold, fold == Fold::Sum ? rounding : 0);
}

}  // namespace waitscope::profile
