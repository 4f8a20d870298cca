#include "tests/mock/Machine.h"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <sstream>

namespace mock {
namespace {

std::string setting(const char *name, const char *fallback) {
  const char *value = std::getenv(name);
  return value ? value : fallback;
}

Machine *describe() {
  auto *described = new Machine;
  std::istringstream names(setting("MOCK_CUDA_GPUS", "sm_90"));
  for (std::string name; std::getline(names, name, ',');)
    described->gpus.push_back(
        {int(described->gpus.size()), std::stoi(name.substr(name.find('_') + 1))});
  described->version = std::stoi(setting("MOCK_CUDA_VERSION", "13000"));
  described->memory = std::stoull(setting("MOCK_CUDA_MEMORY", "85899345920"));
  return described;
}

} // namespace

// As on hardware, the heap and the stack of every thread that can be resident take memory.
size_t Gpu::freeBytes() const {
  const size_t used =
      allocated + limits[Heap] + limits[Stack] * multiprocessors * threadsPerMultiprocessor;
  return used < machine().memory ? machine().memory - used : 0;
}

// Never destroyed, since libomptarget calls the driver while the program exits.
Machine &machine() {
  static Machine *const described = describe();
  return *described;
}

Result injectedError(const std::string &function) {
  const std::string list = setting("MOCK_CUDA_FAIL", "");
  const size_t found = list.find(function + "=");
  return found == std::string::npos ? Success
                                    : Result(std::stoi(list.substr(found + function.size() + 1)));
}

void record(const char *format, ...) {
  const char *path = std::getenv("MOCK_CUDA_LOG");
  std::FILE *log = path ? std::fopen(path, "a") : nullptr;
  if (!log)
    return;
  std::va_list arguments;
  va_start(arguments, format);
  std::vfprintf(log, format, arguments);
  va_end(arguments);
  std::fputc('\n', log);
  std::fclose(log);
}

} // namespace mock
