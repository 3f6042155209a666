// What a handle keeps until it is destroyed: arguments that the library goes on using, and notes.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <unordered_map>

#include "roles/borrowing.hpp"

namespace bindings {

class Keepsake {
 public:
  virtual ~Keepsake() = default;
  // Tells Python what the library has written since the last time.
  virtual void refresh() {}
  // For a call whose work uses it.
  virtual void lend(Borrower& /*borrower*/) {}
};

// By slot. It is replaced as a whole, so a call can go on with the one that it found.
using Keepsakes = std::shared_ptr<const std::map<uint64_t, std::shared_ptr<Keepsake>>>;

// What each handle of one kind keeps.
class Keeper {
 public:
  // Replaces what the handle kept in that slot.
  void keep(uint64_t handle, uint64_t slot, std::shared_ptr<Keepsake> keepsake);
  [[nodiscard]] Keepsakes find(uint64_t handle);
  // Does nothing where another thread has meanwhile got the same handle for a new object.
  void release(uint64_t handle, const Keepsakes& keepsakes);

  void note(uint64_t handle, uint64_t slot, Extent value);
  // Without a note, this is a zero that equals no other. It needs no GIL.
  [[nodiscard]] Extent noted(uint64_t slot, Extent handle);

 private:
  using Map = std::unordered_map<uint64_t, Keepsakes>;

  // Never freed: at exit there is no interpreter left to take the references back.
  Map& kept() { return *(kept_ != nullptr ? kept_ : kept_ = new Map); }

  Mutex mutex_;
  Map* kept_ = nullptr;
};

// Accompanies a later call that takes such a handle.
class Kept {
 public:
  Kept(Keeper& keeper, uint64_t handle);
  ~Kept();

  void refresh() const;
  void lend(Borrower& borrower) const;
  void release_if(bool destroyed) const {
    if (destroyed && keepsakes_) keeper_.release(handle_, keepsakes_);
  }

 private:
  Keeper& keeper_;
  uint64_t handle_;
  Keepsakes keepsakes_;
};

}  // namespace bindings
