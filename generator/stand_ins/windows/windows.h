// Stands in for Windows' header: its commonest types, and what inline code uses to load a DLL once.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef int BOOL;
typedef long LONG;
typedef unsigned long DWORD;
typedef void* HANDLE;
typedef struct HINSTANCE__* HMODULE;

#define WINAPI __stdcall
#define INVALID_FILE_ATTRIBUTES ((DWORD)-1)

HMODULE LoadLibraryW(const wchar_t* name);
HMODULE LoadLibraryExW(const wchar_t* name, HANDLE file, DWORD flags);
void* GetProcAddress(HMODULE library, const char* name);
wchar_t* _wgetenv(const wchar_t* name);
BOOL FreeLibrary(HMODULE library);
DWORD GetFileAttributesW(const wchar_t* path);
int lstrlenW(const wchar_t* text);
void* memcpy(void* target, const void* source, size_t size);

LONG InterlockedCompareExchange(volatile LONG* target, LONG value, LONG expected);
LONG InterlockedExchange(volatile LONG* target, LONG value);
void MemoryBarrier(void);
BOOL SwitchToThread(void);
