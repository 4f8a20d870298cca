#include "runtime-shims/maps/Images.h"

#include "runtime-shims/maps/Memory.h"

#include <strings.h>

namespace davit::maps {

/// libomptarget's `__tgt_device_image`.
struct Image {
  char *begin, *end;
  void *entries, *entriesEnd;
};

struct ImageList {
  int32_t count;
  Image *images;
};

namespace {

/// The GPUs that some code runs on.
struct Reach {
  /// 90 for sm_90.
  int oldest;
  enum : uint8_t { OneArchitecture, OneGeneration, AllLater } extent;

  bool includes(int architecture) const {
    if (extent == OneArchitecture)
      return architecture == oldest;
    return architecture >= oldest && (extent == AllLater || architecture / 10 == oldest / 10);
  }
};

Reach reachOfPtx(const GpuCode &code) {
  char *suffix = nullptr;
  const int number = int(std::strtol(code.target + std::strlen("sm_"), &suffix, 10));
  return {number, *suffix == 'a'   ? Reach::OneArchitecture
                  : *suffix == 'f' ? Reach::OneGeneration
                                   : Reach::AllLater};
}

/// The images for libomptarget, which gives each GPU the first that fits it.
struct Chosen {
  Array<Image, 4> images;
  Array<Reach, 4> reaches;
  char *embedded;
};

ImageChoice choice;
Chosen *chosen;

/// Points `image` at a cubin on the heap.
Driver::Result compile(Driver::Gpu gpu, const char *ptx, Image &image) {
  const CurrentContext context(gpu);
  if (context.status() != Driver::Success)
    return context.status();
  constexpr int errorLog = 5, errorLogSize = 6, ptxInput = 1; // CUjit_option, CUjitInputType
  int options[] = {errorLog, errorLogSize};
  void *values[] = {choice.log, shifted(nullptr, sizeof choice.log - 1)};
  Driver::Link *link = nullptr;
  Driver::Result result = driver().createLink(2, options, values, &link);
  if (result != Driver::Success)
    return result;
  const char *cubin = nullptr;
  size_t size = 0;
  result = driver().addToLink(link, ptxInput, ptx, std::strlen(ptx) + 1, "kernels.ptx", 0, nullptr,
                              nullptr);
  if (result == Driver::Success)
    result = driver().completeLink(link, &cubin, &size);
  if (result == Driver::Success) {
    image.begin = allocate<char>(int64_t(size));
    image.end = std::copy_n(cubin, size, image.begin);
  }
  driver().destroyLink(link);
  return result;
}

/// Adds an image for the GPU, unless it has one or can have none. `image` is the embedded one.
void serve(Driver::Gpu gpu, const GpuCode &code, Image image) {
  const int architecture = driver().architectureOf(gpu);
  const auto fits = [&](Reach reach) { return reach.includes(architecture); };
  const Reach ptx = reachOfPtx(code);
  if (!fits(ptx) || std::ranges::any_of(chosen->reaches, fits))
    return;
  Reach cubin{ptx.oldest, std::min(ptx.extent, Reach::OneGeneration)};
  if (!fits(cubin) || driver().version < code.driverVersion) {
    cubin.oldest = architecture;
    if (const Driver::Result result = compile(gpu, code.ptx, image); result != Driver::Success) {
      choice.error = result;
      return;
    }
  }
  chosen->images.add(image);
  chosen->reaches.add(cubin);
}

} // namespace

const ImageChoice &imageChoice() { return choice; }

// libomp knows the policy too, but asking would start it before libomptarget is ready for that.
bool isOffloadPolicy(const char *value) {
  const char *policy = std::getenv("OMP_TARGET_OFFLOAD");
  return policy && strcasecmp(policy + std::strspn(policy, " \t"), value) == 0;
}

void __davit_choose_images(ImageList *list, const GpuCode *code) {
  if (isOffloadPolicy("disabled"))
    return;
  choice.code = code;
  if (!driver().works())
    return;
  chosen = new (allocate<Chosen>()) Chosen{{}, {}, list->images->begin};
  driver().forEachGpu([&](Driver::Gpu gpu) { serve(gpu, *code, *list->images); });
  *list = {int32_t(chosen->images.size()), chosen->images.begin()};
  choice.isServed = list->count > 0;
}

void __davit_release_images() {
  if (!chosen)
    return;
  for (const Image &image : chosen->images)
    if (image.begin != chosen->embedded)
      std::free(image.begin);
  destroy(chosen);
}

} // namespace davit::maps
