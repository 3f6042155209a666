// The hand-written part of a fake library, included once by its generated source.
#pragma once

#include <pthread.h>
#include <stdint.h>
#include <string.h>

// Null, or what every function reports to: the addresses of its arguments and of its result.
void (*fake_hook)(const char* symbol, const void** arguments, void* result);

typedef uintptr_t (*Callback)(uintptr_t, uintptr_t, uintptr_t, uintptr_t);

typedef struct {
  Callback callback;
  const uintptr_t* arguments;
} Job;

static void* RunJob(void* data) {
  const Job* job = data;
  const uintptr_t* a = job->arguments;
  return (void*)job->callback(a[0], a[1], a[2], a[3]);
}

// Calls back as the driver does: from a thread that Python has never seen. Returns an errno.
int fake_call_from_thread(Callback callback, const uintptr_t arguments[4], void** result) {
  Job job = {callback, arguments};
  pthread_t thread;
  const int error = pthread_create(&thread, NULL, RunJob, &job);
  return error ? error : pthread_join(thread, result);
}

#ifdef CUDA_VERSION

#ifdef _WIN32

// windows.h would clash with the stand-ins for OpenGL.
void* GetProcAddress(void* library, const char* name);
extern char __ImageBase;

static void* OwnSymbol(const char* name) { return GetProcAddress(&__ImageBase, name); }

#else

#include <dlfcn.h>

static void* OwnSymbol(const char* name) {
  Dl_info self;
  dladdr(OwnSymbol, &self);
  void* library = dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  void* address = dlsym(library, name);
  dlclose(library);
  return address;
}

#endif

typedef struct {
  const char* name;
  int first_version;
  const char* symbol;
  const char* per_thread_symbol;
} EntryPoint;

// Newest version first, and ended by a null name.
extern const EntryPoint fake_entry_points[];

// What cuGetProcAddress does. It asks the loader, so a symbol left out is missing here too.
static CUresult FindEntryPoint(const char* name, void** function, int version, cuuint64_t flags,
                               CUdriverProcAddressQueryResult* status) {
  if (!name || !function) return CUDA_ERROR_INVALID_VALUE;
  const EntryPoint* entry = fake_entry_points;
  while (entry->name && (strcmp(entry->name, name) || entry->first_version > version)) ++entry;
  *function = NULL;
  if (entry->name) {
    const int per_thread = flags & CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
    *function = OwnSymbol(per_thread ? entry->per_thread_symbol : entry->symbol);
  }
  if (status) {
    *status = *function ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
  }
  return CUDA_SUCCESS;
}

#endif
