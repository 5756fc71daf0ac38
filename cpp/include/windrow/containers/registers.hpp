#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace windrow {

/// HyperLogLog's registers: a sorted list while few are in use, then a byte for each.
class Registers {
 public:
  static constexpr std::uint32_t kRankLimit = 64;

  /// A register and a rank for it, in one word that sorts by register.
  struct Mark {
    std::uint32_t packed;

    explicit Mark(std::uint32_t word) : packed(word) {}
    Mark(std::uint32_t index, std::uint32_t rank) : packed(index * kRankLimit + rank) {}
    std::uint32_t index() const { return packed / kRankLimit; }
    std::uint32_t rank() const { return packed % kRankLimit; }
  };

  void raise(Mark mark, std::uint32_t registerCount) {
    if (sparse_.size() >= sparseLimit(registerCount)) densify(registerCount);
    if (!dense_.empty()) {
      dense_[mark.index()] = std::max(dense_[mark.index()], static_cast<std::uint8_t>(mark.rank()));
      return;
    }
    const auto at = std::lower_bound(sparse_.begin(), sparse_.end(), Mark(mark.index(), 0).packed);
    if (at != sparse_.end() && Mark(*at).index() == mark.index()) {
      *at = std::max(*at, mark.packed);
    } else {
      sparse_.insert(at, mark.packed);
    }
  }

  void merge(const Registers& other, std::uint32_t registerCount) {
    if (other.dense_.empty()) {
      for (const std::uint32_t packed : other.sparse_) raise(Mark(packed), registerCount);
      return;
    }
    if (dense_.empty()) densify(registerCount);
    std::transform(dense_.begin(), dense_.end(), other.dense_.begin(), dense_.begin(),
                   [](std::uint8_t a, std::uint8_t b) { return a > b ? a : b; });
  }

  /// Visits the registers in use, in order.
  template <class Visit>
  void forEach(const Visit& visit) const {
    for (const std::uint32_t packed : sparse_) visit(Mark(packed));
    for (std::uint32_t index = 0; index < dense_.size(); ++index) {
      if (dense_[index] != 0) visit(Mark(index, dense_[index]));
    }
  }

 private:
  static std::size_t sparseLimit(std::uint32_t registerCount) { return registerCount / 8; }

  void densify(std::uint32_t registerCount) {
    dense_.resize(registerCount);
    for (const std::uint32_t packed : sparse_) {
      dense_[Mark(packed).index()] = static_cast<std::uint8_t>(Mark(packed).rank());
    }
    std::vector<std::uint32_t>().swap(sparse_);
  }

  std::vector<std::uint32_t> sparse_;
  std::vector<std::uint8_t> dense_;
};

}  // namespace windrow
