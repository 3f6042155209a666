// The part of DLPack's binary interface, version 1, that a consumer needs.
#pragma once

#include <cstdint>

namespace bindings::dlpack {

inline constexpr uint32_t kMajorVersion = 1;
inline constexpr uint32_t kMinorVersion = 1;

inline constexpr uint64_t kIsReadOnly = 1;
inline constexpr uint64_t kIsCopied = 2;
inline constexpr uint64_t kIsPaddedToBytes = 4;

enum class DeviceType : int32_t { Cpu = 1, Cuda = 2, CudaHost = 3, CudaManaged = 13 };

enum class TypeCode : uint8_t {
  Int = 0,
  UInt = 1,
  Float = 2,
  Opaque = 3,
  BFloat = 4,
  Complex = 5,
  Bool = 6,
  FirstNarrowFloat = 7,  // The kinds of 8, 6 and 4 bits.
  LastNarrowFloat = 17,
};

inline bool is_narrow_float(TypeCode code) {
  return code >= TypeCode::FirstNarrowFloat && code <= TypeCode::LastNarrowFloat;
}

struct DataType {
  TypeCode code;
  uint8_t bits;
  uint16_t lanes;
};

struct Tensor {
  void* data;
  DeviceType device_type;
  int32_t device_id;
  int32_t ndim;
  DataType dtype;
  const int64_t* shape;
  const int64_t* strides;  // In elements. Null for a compact tensor.
  uint64_t byte_offset;
};

struct Version {
  uint32_t major;
  uint32_t minor;
};

struct Unversioned {
  Tensor tensor;
  void* context;
  void (*deleter)(Unversioned*);
};

struct Versioned {
  Version version;
  void* context;
  void (*deleter)(Versioned*);
  uint64_t flags;
  Tensor tensor;
};

// The table behind `__dlpack_c_exchange_api__`.
struct ExchangeApi {
  Version version;
  const ExchangeApi* previous;
  void* allocator;
  int (*export_without_sync)(void* object, Versioned** result);
  void* importer;
  int (*view_without_sync)(void* object, Tensor* result);  // It may be null.
  int (*current_stream)(DeviceType type, int32_t device, void** result);
};

}  // namespace bindings::dlpack
