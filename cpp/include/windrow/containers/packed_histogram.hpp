#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "windrow/containers/log_histogram.hpp"

namespace windrow {

/// A `LogHistogram` that can only be read, in one to three bytes for most buckets.
///
/// It is a list of base-128 numbers: how many buckets there are, then twice each one's count. One is added to that, and
/// a gap follows, if the bucket is not next to the one before.
class PackedHistogram {
 public:
  /// The greatest total that can be packed.
  static constexpr double kMostValues = 0x1p53;

  PackedHistogram() = default;
  explicit PackedHistogram(const LogHistogram& histogram) {
    std::size_t length = 0;
    encode(histogram, [&](std::uint8_t /*byte*/) { ++length; });
    bytes_.reset(new std::uint8_t[length]);
    encode(histogram, [at = bytes_.get()](std::uint8_t byte) mutable { *at++ = byte; });
  }

  bool empty() const { return size() == 0; }

  /// In buckets.
  std::size_t size() const {
    const std::uint8_t* at = bytes_.get();
    return at == nullptr ? 0 : static_cast<std::size_t>(read(at));
  }

  template <class Visit>
  void forEach(const Visit& visit) const {
    const std::uint8_t* at = bytes_.get();
    std::int64_t index = kBeforeFirst;
    for (std::uint64_t left = at == nullptr ? 0 : read(at); left > 0; --left) {
      const std::uint64_t code = read(at);
      index += 1 + static_cast<std::int64_t>(code % 2 == 0 ? 0 : read(at));
      visit(LogHistogram::Bucket{static_cast<std::int32_t>(index), static_cast<double>(code >> 1U)});
    }
  }

 private:
  static constexpr std::int64_t kBeforeFirst = std::int64_t{INT32_MIN} - 1;

  template <class Put>
  static void encode(const LogHistogram& histogram, Put put) {
    const auto write = [&](std::uint64_t number) {
      for (; number >= 128; number /= 128) put(static_cast<std::uint8_t>(number % 128 + 128));
      put(static_cast<std::uint8_t>(number));
    };
    write(histogram.size());
    std::int64_t previous = kBeforeFirst;
    for (const LogHistogram::Bucket& bucket : histogram.buckets()) {
      const auto gap = static_cast<std::uint64_t>(bucket.index - previous - 1);
      write(2 * static_cast<std::uint64_t>(bucket.count) + (gap > 0 ? 1 : 0));
      if (gap > 0) write(gap);
      previous = bucket.index;
    }
  }

  static std::uint64_t read(const std::uint8_t*& at) {
    std::uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
      number |= std::uint64_t{*at % 128U} << shift;
      if (*at++ < 128) return number;
    }
  }

  std::unique_ptr<std::uint8_t[]> bytes_;  // NOLINT(*-avoid-c-arrays): its length is in it.
};

}  // namespace windrow
