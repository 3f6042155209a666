// The few functions of NVML that the benchmark calls, for one GPU with four processes.

#include <nvml.h>
#include <string.h>

enum { kProcesses = 4 };

nvmlReturn_t nvmlInit(void) { return NVML_SUCCESS; }

nvmlReturn_t nvmlInitWithFlags(unsigned flags) { return NVML_SUCCESS; }

const char* nvmlErrorString(nvmlReturn_t status) { return "This GPU cannot do that"; }

nvmlReturn_t nvmlDeviceGetHandleByIndex(unsigned index, nvmlDevice_t* device) {
  *device = (nvmlDevice_t)0x7F0000000000;  // As large as a real one, which matters to Python.
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t device, unsigned* power) {
  *power = 70000;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char* name, unsigned length) {
  strcpy(name, "A GPU that is not there");
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMemoryInfo_v2(nvmlDevice_t device, nvmlMemory_v2_t* memory) {
  memory->used = 1ULL << 32;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses(nvmlDevice_t device, unsigned* count,
                                                  nvmlProcessInfo_t* processes) {
  const unsigned room = *count;
  *count = kProcesses;
  if (room < kProcesses) return NVML_ERROR_INSUFFICIENT_SIZE;
  for (unsigned index = 0; index < kProcesses; ++index) processes[index].pid = 1000 + index;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetFieldValues(nvmlDevice_t device, int count, nvmlFieldValue_t* values) {
  for (int index = 0; index < count; ++index) {
    values[index].nvmlReturn = NVML_SUCCESS;
    values[index].value.uiVal = 1;
  }
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetFanSpeed(nvmlDevice_t device, unsigned* speed) {
  return NVML_ERROR_NOT_SUPPORTED;
}
