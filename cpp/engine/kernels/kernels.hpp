#pragma once

namespace windrow::engine {
class BlockRunner;
class RangeRunner;
struct Request;
struct Settings;
}  // namespace windrow::engine

/// The statistics that have a faster way through a whole array than their accumulator's.
namespace windrow::engine::kernels {

struct Kernel {
  using Scan = bool (*)(RangeRunner&);

  /// For windows of one size.
  void (*overBlocks)(BlockRunner&, const Request&);
  /// For any windows, if not null: finds totals, which other statistics may share, and then makes results of them.
  /// Either gives false where it would not be accurate.
  Scan scan = nullptr;
  bool (*finish)(const RangeRunner&, const Settings&, double* results) = nullptr;
};

extern const Kernel count;
extern const Kernel sum;
extern const Kernel sumRate;
extern const Kernel mean;
extern const Kernel min;
extern const Kernel max;
extern const Kernel variance;
extern const Kernel standardDeviation;
extern const Kernel standardError;
extern const Kernel quantile;

}  // namespace windrow::engine::kernels
