// MPI in place. The test is one rank that starts on its own; programs/mpi has the real traffic.

#include "Host.h"

#include <llvm/Support/DynamicLibrary.h>

#if LLVM_ADDRESS_SANITIZER_BUILD
#include <sanitizer/lsan_interface.h>
#endif

namespace test {
namespace {

/// Each way of moving data takes `n` from cell 0 to the next free cell.
void moveInEveryWay(Ops &o, Value comm, int &next) {
  Builder &f = o.f;
  const Value one = f.i64(1), zero = f.i32(0), from = o.cells;
  const Value ones = f.createAlloca(o.i64), zeros = f.createAlloca(o.i64);
  f.createStore(one, ones);
  f.createStore(f.i64(0), zeros);
  const auto to = [&] { return o.cell(next++); };
  const MpiReduction sum = MpiReduction::Sum;

  const Value receiving = f.createMpiIrecv(o.i64, to(), one, zero, zero, comm);
  f.createMpiSend(o.i64, from, one, zero, zero, comm);
  f.createMpiWait(receiving);
  const Value request = f.createAlloca(receiving.type());
  f.createStore(f.createMpiIsend(o.i64, from, one, zero, zero, comm), request);
  f.createMpiProbe(f.createMpiConstant(MpiConstant::AnySource), zero, comm);
  f.createMpiRecv(o.i64, to(), one, zero, zero, comm);
  f.createMpiWaitall(request, one);
  f.createMpiSendrecv(o.i64, from, one, zero, zero, to(), one, zero, zero, comm);

  f.createMpiBarrier(comm);
  f.createMpiBcast(o.i64, from, one, zero, comm);
  f.createMpiAllreduce(o.i64, sum, f.createMpiInPlace(), from, one, comm);
  f.createMpiReduce(o.i64, sum, from, to(), one, zero, comm);
  f.createMpiWait(f.createMpiIallreduce(o.i64, sum, from, to(), one, comm));
  f.createMpiScan(o.i64, sum, from, to(), one, comm);
  f.createMpiReduceScatterBlock(o.i64, sum, from, to(), one, comm);
  f.createMpiGather(o.i64, from, to(), one, zero, comm);
  f.createMpiGatherv(o.i64, from, to(), one, ones, zeros, zero, comm);
  f.createMpiScatter(o.i64, from, to(), one, zero, comm);
  f.createMpiScatterv(o.i64, from, to(), one, ones, zeros, zero, comm);
  f.createMpiAllgather(o.i64, from, to(), one, comm);
  f.createMpiAllgatherv(o.i64, from, to(), one, ones, zeros, comm);
  f.createMpiAlltoall(o.i64, from, to(), one, comm);
  f.createMpiAlltoallv(o.i64, from, to(), ones, zeros, ones, zeros, comm);
}

/// Adds 1 to the cell for each answer that is right.
void askEverything(Ops &o, Value comm, int cell) {
  Builder &f = o.f;
  const auto expect = [&](Value holds) { o.when(holds, [&] { o.add(cell); }); };
  const auto expectEqual = [&](Value lhs, int64_t rhs) {
    expect(f.createICmp(IntPredicate::Eq, lhs, f.integer(lhs.type(), rhs)));
  };
  expectEqual(f.createMpiCommRank(comm), 0);
  expectEqual(f.createMpiCommSize(f.createMpiCommSelf()), 1);
  expect(f.createMpiCommIsNull(
      f.createMpiCommSplit(comm, f.createMpiConstant(MpiConstant::Undefined), f.i32(0))));
  expect(f.createMpiTest(f.createMpiRequestNull()));
  expect(f.createFCmp(FloatPredicate::Oge, f.createMpiWtime(), f.f64(0)));

  const Type statusType = f.module().opaqueType("mpi.status");
  const Value sent = f.createMpiIsend(o.i64, o.cells, f.i64(1), f.i32(0), f.i32(9), comm);
  MpiRecvOperands receive;
  receive.type = o.i64;
  receive.buffer = f.createAlloca(o.i64);
  receive.count = f.i64(1);
  receive.peer = f.i32(0);
  receive.tag = f.createMpiConstant(MpiConstant::AnyTag);
  receive.comm = comm;
  receive.status = f.createAlloca(statusType);
  f.createMpiRecv(receive);
  f.createMpiWait(sent);
  const Value status = f.createLoad(statusType, receive.status);
  expectEqual(f.createMpiStatusField(MpiStatusField::Tag, status), 9);
  expectEqual(f.createMpiGetCount(o.i64, status), 1);

  f.createMpiCommSetErrhandler(comm, MpiErrorHandler::ErrorsReturn);
  receive.peer = f.i32(5);
  receive.retval = f.createAlloca(f.module().integerType(32));
  f.createMpiRecv(receive);
  const Value code = f.createLoad(f.module().integerType(32), receive.retval);
  expect(f.createMpiRetvalCheck(f.createMpiErrorClass(code), MpiErrorClass::Rank));
}

TEST_CASE("MPI ops work on the host's values, and handles pass between fragments in memory") {
  REQUIRE_FALSE(llvm::sys::DynamicLibrary::LoadLibraryPermanently("libmpich.so.12"));
  Host host;
  llvm::Value *handle = host.b.CreateAlloca(host.b.getInt64Ty());
  const auto comm = [&](Ops &o) {
    return o.f.createLoad(o.f.module().opaqueType("mpi.comm"), o.f.use(handle));
  };
  host.b.CreateStore(host.n, host.cells);
  int next = 1;
  host.lower([&](Ops &o) {
    o.f.createMpiInitThread(MpiThreadLevel::Funneled);
    o.f.createStore(o.f.createMpiCommDup(o.f.createMpiCommWorld()), o.f.use(handle));
  });
  host.lower([&](Ops &o) {
    o.parallel(2, [&] { o.f.createMaster({}, [&](Args) { moveInEveryWay(o, comm(o), next); }); });
  });
  host.lower([&](Ops &o) { askEverything(o, comm(o), next); });
  host.lower([&](Ops &o) {
    o.when(o.f.createICmp(IntPredicate::Slt, o.f.use(host.n), o.f.i64(0)),
           [&] { o.f.createMpiAbort(o.f.i32(1), comm(o)); });
    o.f.createMpiCommFree(comm(o));
    o.f.createMpiFinalize();
  });
#if LLVM_ADDRESS_SANITIZER_BUILD
  const __lsan::ScopedDisabler mpichLeaks;
#endif
  CHECK_EQ(host.run(7), "7 7 7 7 7 7 7 7 7 7 7 7 7 7 7 7 8");
}

} // namespace
} // namespace test
