#include "runtime-shims/maps/FallBack.h"

#include "runtime-shims/maps/Images.h"
#include "runtime-shims/maps/Interface.h"
#include "runtime-shims/maps/Routines.h"

#include <libintl.h>

#include <atomic>
#include <cstdarg>

namespace davit::maps {
namespace {

class Message {
public:
  [[gnu::format(printf, 2, 3)]] void add(const char *format, ...) {
    const size_t length = std::strlen(text);
    std::va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(text + length, sizeof text - length, format, arguments);
    va_end(arguments);
  }
  void addVersion(int version) { add("CUDA %d.%d", version / 1000, version % 1000 / 10); }

  char text[1024] = "";
};

void explainArchitectures(Message &message, const ImageChoice &choice) {
  Array<int> seen;
  message.add("the program was built for %s, but this machine has", choice.code->target);
  driver().forEachGpu([&](Driver::Gpu gpu) {
    const int architecture = driver().architectureOf(gpu);
    if (std::ranges::count(seen, architecture) == 0)
      message.add("%s sm_%d", seen.size() > 0 ? " and" : "", architecture);
    seen.add(architecture);
  });
  if (choice.error == Driver::Success)
    return message.add("; build it with --offload=sm_%d", std::ranges::max(seen));
  message.add(", and the driver of ");
  message.addVersion(driver().version);
  message.add(" cannot compile the program's PTX: %s", driver().describe(choice.error));
  if (choice.log[0])
    message.add(" (%.*s)", int(std::strcspn(choice.log, "\n")), choice.log);
}

/// The image fits, but libomptarget has made no device. Most often the GPU is taken or full.
void explainRefusal(Message &message) {
  Driver::Result error = Driver::Success;
  driver().forEachGpu(
      [&](Driver::Gpu gpu) { error = std::max(error, CurrentContext(gpu).status()); });
  if (error == Driver::Success)
    message.add("libomptarget does not accept the GPU or the cubin; it may lack its CUDA plugin");
  else
    message.add("the GPU cannot be used: %s", driver().describe(error));
}

void explain(Message &message, const ImageChoice &choice) {
  const Driver &found = driver();
  int gpus = 0;
  if (found.works())
    found.gpuCount(&gpus);
  if (found.plainName == Driver::PlainName::Stub && !found.works()) {
    message.add("'libcuda.so' is the CUDA toolkit's stub, and no NVIDIA driver was found");
  } else if (!found.path) {
    message.add("no NVIDIA driver is installed: neither 'libcuda.so' nor 'libcuda.so.1' was found");
  } else if (!found.isComplete) {
    message.add("the NVIDIA driver is too old: it is for ");
    message.addVersion(found.version);
    message.add(", and libomptarget needs CUDA 12.4 or later");
  } else if (!found.works() && found.status != Driver::NoDevice) {
    message.add("the NVIDIA driver does not start: %s", found.describe(found.status));
  } else if (gpus == 0) {
    message.add("the NVIDIA driver finds no GPU");
    if (const char *visible = std::getenv("CUDA_VISIBLE_DEVICES"))
      message.add(" under CUDA_VISIBLE_DEVICES='%s'", visible);
  } else if (!choice.isServed) {
    explainArchitectures(message, choice);
  } else if (found.plainName != Driver::PlainName::Driver) {
    message.add("libomptarget loads the NVIDIA driver only as 'libcuda.so', which is %s; make that "
                "name a link to '%s', in a folder at the start of LD_LIBRARY_PATH",
                found.plainName == Driver::PlainName::Stub ? "the CUDA toolkit's stub" : "missing",
                found.path);
  } else {
    explainRefusal(message);
  }
}

/// Each shared library and JIT module has its own copy of this code, with no symbol in common. So
/// they note what has been said in the C library's table of text domains, which the process shares.
void warnOnce(const char *text) {
  constexpr const char *said = "/davit/said";
  flockfile(stderr);
  if (const char *note = bindtextdomain(text, nullptr); !note || std::strcmp(note, said) != 0) {
    bindtextdomain(text, said);
    std::fprintf(stderr, "davit: warning: %s\n", text);
  }
  funlockfile(stderr);
}

bool asksForHost(const Device &device, int64_t number, HostNumber known) {
  if ((number == defaultDevice ? routines().defaultDevice() : number) == initialDevice)
    return true;
  if (device.number() != Device::count() || number == firstDevice)
    return false;
  return known >= (number == defaultDevice ? HostNumber::AlsoAsDefault : HostNumber::InClauses);
}

} // namespace

void reportMissingGpu(const Device &device, int64_t number) {
  static std::atomic<bool> hasWarned;
  const ImageChoice &choice = imageChoice();
  if (!choice.code || (device.exists() ? choice.isServed : hasWarned || Device::count() > 0) ||
      asksForHost(device, number, choice.code->hostNumber))
    return;

  // Where other images have a device, the data that they have mapped is stale on the host.
  const bool isFatal = device.exists() || isOffloadPolicy("mandatory");
  Message message;
  message.add(device.exists() ? "this target construct cannot run on the device that others use: "
              : isFatal       ? "offloading is mandatory, but "
                              : "target regions run on the host, because ");
  explain(message, choice);
  if (isFatal)
    device.fail(message.text);
  warnOnce(message.text);
  hasWarned = true;
}

bool lacksAnyGpu() { return imageChoice().code && Device::count() == 0; }

} // namespace davit::maps
