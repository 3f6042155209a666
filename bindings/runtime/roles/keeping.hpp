// Arguments that the library goes on using after the call, until some handle is destroyed.
#pragma once

#include <cstdint>
#include <memory>
#include <unordered_map>

#include "python/python.hpp"

namespace bindings {

class Keepsake {
 public:
  virtual ~Keepsake() = default;
  // Tells Python what the library has written since the last time.
  virtual void refresh() {}
};

// What each handle of one kind keeps alive.
class Keeper {
 public:
  // Replaces what the handle kept before.
  void keep(uint64_t handle, std::shared_ptr<Keepsake> keepsake);
  [[nodiscard]] std::shared_ptr<Keepsake> find(uint64_t handle);
  // Does nothing where another thread has meanwhile got the same handle for a new object.
  void release(uint64_t handle, const std::shared_ptr<Keepsake>& keepsake);

 private:
  using Map = std::unordered_map<uint64_t, std::shared_ptr<Keepsake>>;

  // Never freed: at exit there is no interpreter left to take the references back.
  Map& kept() { return *(kept_ != nullptr ? kept_ : kept_ = new Map); }

  Mutex mutex_;
  Map* kept_ = nullptr;
};

// Accompanies a later call that takes such a handle.
class Kept {
 public:
  Kept(Keeper& keeper, uint64_t handle)
      : keeper_(keeper), handle_(handle), keepsake_(keeper.find(handle)) {}

  void refresh() const {
    if (keepsake_) keepsake_->refresh();
  }
  void release_if(bool destroyed) const {
    if (destroyed && keepsake_) keeper_.release(handle_, keepsake_);
  }

 private:
  Keeper& keeper_;
  uint64_t handle_;
  std::shared_ptr<Keepsake> keepsake_;
};

}  // namespace bindings
