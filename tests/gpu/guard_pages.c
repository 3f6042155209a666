// Stands between the bindings and a real library. The library gets a copy of each piece of memory
// that the bindings pass, of exactly the size that they made, which ends where a guard page begins.
// The generated part of this library, one function for each of the real one's, comes after this
// file.

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
  void* original;
  void* copy;
  size_t size;
} Guarded;

static void* Real(const char* symbol) {
  return dlsym(dlopen(getenv("REAL_LIBRARY"), RTLD_NOW), symbol);
}

static Guarded Guard(const void* original, size_t size) {
  if (!original) return (Guarded){0};
  const size_t page = getpagesize();
  const size_t room = (size + page - 1) / page * page;
  char* pages = mmap(NULL, room + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED || mprotect(pages + room, page, PROT_NONE)) abort();
  return (Guarded){(void*)original, memcpy(pages + room - size, original, size), size};
}

static void CopyBack(Guarded guarded) {
  if (guarded.original && memcmp(guarded.original, guarded.copy, guarded.size)) {
    memcpy(guarded.original, guarded.copy, guarded.size);
  }
}
