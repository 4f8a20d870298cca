#include "runtime-shims/maps/Driver.h"

#include <dlfcn.h>
#include <pthread.h>

namespace davit::maps {
namespace {

Driver found;

void start(void *library) {
  bool isComplete = true;
  const auto find = [&]<typename Function>(Function &function, const char *name) {
    function = reinterpret_cast<Function>(dlsym(library, name));
    isComplete = isComplete && function;
  };
  Driver::Result (*initialize)(unsigned), (*getVersion)(int *), (*newest)();
  find(initialize, "cuInit");
  find(getVersion, "cuDriverGetVersion");
  find(newest, "cuFuncGetParamInfo"); // the latest addition that libomptarget needs
  find(found.errorString, "cuGetErrorString");
  find(found.gpuCount, "cuDeviceGetCount");
  find(found.gpuAt, "cuDeviceGet");
  find(found.attribute, "cuDeviceGetAttribute");
  find(found.retainContext, "cuDevicePrimaryCtxRetain");
  find(found.releaseContext, "cuDevicePrimaryCtxRelease_v2");
  find(found.getContext, "cuCtxGetCurrent");
  find(found.setContext, "cuCtxSetCurrent");
  find(found.pushContext, "cuCtxPushCurrent_v2");
  find(found.popContext, "cuCtxPopCurrent_v2");
  find(found.memoryInfo, "cuMemGetInfo_v2");
  find(found.limit, "cuCtxGetLimit");
  find(found.setLimit, "cuCtxSetLimit");
  find(found.createLink, "cuLinkCreate_v2");
  find(found.addToLink, "cuLinkAddData_v2");
  find(found.completeLink, "cuLinkComplete");
  find(found.destroyLink, "cuLinkDestroy");

  Dl_info file{};
  found.path = dladdr(reinterpret_cast<void *>(initialize), &file) ? file.dli_fname : nullptr;
  if (getVersion)
    getVersion(&found.version);
  found.isComplete = isComplete;
  if (isComplete)
    found.status = initialize(0);
}

void load() {
  if (void *library = dlopen("libcuda.so", RTLD_LAZY)) {
    start(library);
    if (found.status != Driver::StubLibrary)
      return;
    // The program's run path may lead to the toolkit's stub. libomptarget does not search that
    // path, but would take the stub if it stayed loaded.
    dlclose(library);
    found = {};
    found.plainName = Driver::PlainName::Stub;
  } else {
    found.plainName = Driver::PlainName::Nothing;
  }
  if (void *library = dlopen("libcuda.so.1", RTLD_LAZY))
    start(library);
}

} // namespace

const char *Driver::describe(Result error) const {
  const char *text = nullptr;
  return errorString(error, &text) == Success && text ? text : "unknown error";
}

int Driver::architectureOf(Gpu gpu) const {
  int major = 0, minor = 0;
  attribute(&major, CapabilityMajor, gpu);
  attribute(&minor, CapabilityMinor, gpu);
  return 10 * major + minor;
}

const Driver &driver() {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load);
  return found;
}

CurrentContext::CurrentContext(Driver::Gpu gpu) : gpu(gpu) {
  Driver::Context *context = nullptr;
  result = driver().retainContext(&context, gpu);
  if (result == Driver::Success && (result = driver().pushContext(context)) != Driver::Success)
    driver().releaseContext(gpu);
}

CurrentContext::~CurrentContext() {
  if (result != Driver::Success)
    return;
  Driver::Context *context = nullptr;
  driver().popContext(&context);
  driver().releaseContext(gpu);
}

} // namespace davit::maps
