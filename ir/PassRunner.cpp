#include "ir/PassRunner.h"

#include <llvm/Support/ThreadPool.h>

#include <atomic>

namespace davit {

Diagnostics runOnTopLevelOps(const Module &module, unsigned threads, Pass pass) {
  const llvm::ArrayRef<Op> ops = module.ops();
  std::vector<Diagnostics> found(ops.size());
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t i = next++; i < ops.size(); i = next++)
      pass(ops[i], found[i]);
  };

  if (threads == 1 || ops.size() < 2) {
    work();
  } else {
    llvm::DefaultThreadPool pool(llvm::hardware_concurrency(threads));
    for (size_t i = 1; i < std::min<size_t>(pool.getMaxConcurrency(), ops.size()); ++i)
      pool.async(work);
    work();
    pool.wait();
  }

  Diagnostics all;
  for (const Diagnostics &some : found)
    all.append(some);
  return all;
}

} // namespace davit
