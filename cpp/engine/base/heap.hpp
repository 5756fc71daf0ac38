#pragma once

#include <cstddef>

/// A call that changes state first makes sure of the most that it could allocate, so running out of memory fails it
/// before it has done anything. The host's operator new and delete report here.
namespace windrow::engine::heap {

void noteAllocated(std::size_t bytes);
void noteFreed(std::size_t bytes);
std::size_t used();
/// What all reservations hold.
std::size_t promised();

/// Whether allocations that add up to `bytes` will succeed, if they come next.
bool has(double bytes);
/// Throws std::bad_alloc if not.
void prove(double bytes);

/// For an allocator that has failed: frees what it can of the reserve, and says whether to try again.
bool freeReserve();

/// Memory kept for work that is accepted now and done later, whatever others allocate in between. All reservations
/// share one block, the reserve, which is given up only if such work finds nothing else free.
class Reservation {
 public:
  Reservation() = default;
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation() { release(); }

  /// `passing` is what the work may take and give back, which all reservations can share. If the memory is not there,
  /// it gives false and holds nothing.
  bool hold(double bytes, double passing);
  void release();
  std::size_t bytes() const { return bytes_; }

 private:
  friend class Usage;
  std::size_t bytes_ = 0;
};

/// What one object has allocated.
class Usage {
 public:
  /// Charges to a `Usage` what is allocated while it lives, and lets that draw on a reservation.
  class Scope {
   public:
    explicit Scope(Usage& usage, Reservation* reservation = nullptr);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Usage& usage_;
    Reservation* reservation_;
    std::size_t usedBefore_;
  };

  double held = 0;
  /// The largest block that events have needed.
  double largestBlock = 0;
};

}  // namespace windrow::engine::heap
