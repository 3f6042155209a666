// The driver's error log, which it has from CUDA 12.9 on.
#pragma once

namespace bindings {

// Sets `library_log`, which all modules of the package share.
void join_driver_log();
// The part of `LibraryLog::listen` that needs no GIL.
void listen_to_loaded_driver();

}  // namespace bindings
