// The driver's functions that have nothing to do here. Work is done when its call returns, so
// streams and events have no state. libomptarget refuses a driver that lacks any function that it
// knows, so those that no Davit program reaches exist too, and fail.

#include "tests/mock/Machine.h"

using namespace mock;

#define ALWAYS(result, name)                                                                       \
  DRIVER_FUNCTION name() { return result; }

namespace {

Result makeHandle(void **handle) {
  *handle = &machine();
  return Success;
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming)
DRIVER_FUNCTION cuStreamCreate(void **stream, unsigned) { return makeHandle(stream); }
DRIVER_FUNCTION cuEventCreate(void **event, unsigned) { return makeHandle(event); }

DRIVER_FUNCTION cuLaunchHostFunc(void *, void (*function)(void *), void *data) {
  function(data);
  return Success;
}

ALWAYS(Success, cuCtxSynchronize)
ALWAYS(Success, cuDevicePrimaryCtxSetFlags_v2)
ALWAYS(Success, cuEventDestroy)
ALWAYS(Success, cuEventQuery)
ALWAYS(Success, cuEventRecord)
ALWAYS(Success, cuEventSynchronize)
ALWAYS(Success, cuFuncSetAttribute)
ALWAYS(Success, cuStreamDestroy_v2)
ALWAYS(Success, cuStreamQuery)
ALWAYS(Success, cuStreamSynchronize)
ALWAYS(Success, cuStreamWaitEvent)

ALWAYS(NotSupported, cuCtxEnablePeerAccess)
ALWAYS(NotSupported, cuDeviceTotalMem)
ALWAYS(NotSupported, cuMemAddressFree)
ALWAYS(NotSupported, cuMemAddressReserve)
ALWAYS(NotSupported, cuMemAllocHost)
ALWAYS(NotSupported, cuMemCreate)
ALWAYS(NotSupported, cuMemGetInfo)
ALWAYS(NotSupported, cuMemMap)
ALWAYS(NotSupported, cuMemRelease)
ALWAYS(NotSupported, cuMemSetAccess)
ALWAYS(NotSupported, cuMemUnmap)
ALWAYS(NotSupported, cuMemcpyPeerAsync)
ALWAYS(NotSupported, cuMemsetD2D16Async)
ALWAYS(NotSupported, cuMemsetD2D32Async)
ALWAYS(NotSupported, cuMemsetD2D8Async)
ALWAYS(NotSupported, cuOccupancyMaxPotentialBlockSize)
ALWAYS(NotSupported, cuStreamAddCallback)
// NOLINTEND(readability-identifier-naming)
