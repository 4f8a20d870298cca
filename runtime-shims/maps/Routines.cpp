#include "runtime-shims/maps/Routines.h"

#include <dlfcn.h>
#include <pthread.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" void __tgt_unregister_lib(void *images);

namespace davit::maps {
namespace {

Routines found;

void findRoutines() {
  Dl_info owner{};
  dladdr(reinterpret_cast<void *>(__tgt_unregister_lib), &owner);
  void *library = dlopen(owner.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  const auto find = [&]<typename Function>(Function &function, const char *name) {
    function = reinterpret_cast<Function>(dlsym(library, name));
  };
  find(found.deviceCount, "omp_get_num_devices");
  find(found.defaultDevice, "omp_get_default_device");
  find(found.isPresent, "omp_target_is_present");
  find(found.mappedAddress, "omp_get_mapped_ptr");
  find(found.associate, "omp_target_associate_ptr");
  find(found.dissociate, "omp_target_disassociate_ptr");
  find(found.allocate, "omp_target_alloc");
  find(found.freePinned, "llvm_omp_target_free_host");
  find(found.allocatePinned, "llvm_omp_target_alloc_host");
  find(found.free, "omp_target_free");
  find(found.copy, "omp_target_memcpy");
  find(found.setDefaultDevice, "omp_set_default_device");
  find(found.level, "omp_get_level");
  find(found.teamSize, "omp_get_team_size");
  find(found.isInExplicitTask, "omp_in_explicit_task");
  find(found.fulfil, "omp_fulfill_event");
}

} // namespace

const Routines &routines() {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, findRoutines);
  return found;
}

} // namespace davit::maps
