#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "engine/base/errors.hpp"

namespace windrow::engine {

static_assert(std::endian::native == std::endian::little, "Snapshots are little-endian.");

/// Hands its output on in small pieces, so that a long list or snapshot takes none of the engine's memory.
class ByteWriter {
 public:
  using Sink = void (*)(std::span<const std::byte> bytes, void* context);

  explicit ByteWriter(Sink sink, void* context = nullptr) : sink_(sink), context_(context) {}

  void f64(double x) { write(x); }
  void f64s(std::span<const double> numbers) {
    for (const double x : numbers) f64(x);
  }
  void u32(std::size_t x) { write(static_cast<std::uint32_t>(x)); }

  std::size_t size() const { return flushed_ + used_; }
  bool isFlushed() const { return used_ == 0; }

  [[gnu::noinline]] void flush() {
    if (used_ == 0) return;
    sink_({buffer_.data(), used_}, context_);
    flushed_ += used_;
    used_ = 0;
  }

 private:
  template <class T>
  [[gnu::noinline]] void write(T x) {
    if (used_ + sizeof x > buffer_.size()) flush();
    std::memcpy(&buffer_[used_], &x, sizeof x);
    used_ += sizeof x;
  }

  Sink sink_;
  void* context_;
  std::array<std::byte, 16384> buffer_;
  std::size_t used_ = 0;
  std::size_t flushed_ = 0;
};

/// Reads bytes that may be anything. Every failure is a `BadSnapshot`.
class ByteReader {
 public:
  static constexpr int kNewestVersion = 3;

  explicit ByteReader(std::span<const std::byte> bytes, int format = kNewestVersion) : version(format), bytes_(bytes) {}

  /// Of the snapshot format.
  const int version;
  /// Whether the bytes are a shard's part of an answer.
  bool isPartial = false;

  [[gnu::noinline]] static void expect(bool holds) {
    if (!holds) throw BadSnapshot{};
  }

  bool atEnd() const { return bytes_.empty(); }
  double f64() { return read<double>(); }
  std::uint32_t u32() { return read<std::uint32_t>(); }

  /// The length of a list whose elements take at least `elementBytes` each, and so are known to fit in what is left.
  std::size_t length(std::size_t elementBytes) {
    const std::size_t length = u32();
    expect(length <= bytes_.size() / elementBytes);
    return length;
  }

  [[gnu::noinline]] double wholeNumber(double least = 0, double most = 0x1p53) {
    const double x = f64();
    expect(x >= least && x <= most && x == std::floor(x));
    return x;
  }

 private:
  template <class T>
  [[gnu::noinline]] T read() {
    expect(bytes_.size() >= sizeof(T));
    T x;
    std::memcpy(&x, bytes_.data(), sizeof x);
    bytes_ = bytes_.subspan(sizeof x);
    return x;
  }

  std::span<const std::byte> bytes_;
};

}  // namespace windrow::engine
