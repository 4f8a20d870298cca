// Schedules: each cuts a range of iterations into chunks, and runs those of one worker.

#pragma once

#include "lower/openmp/Platform.h"

namespace davit {

/// Each worker gets one block of nearly the same size.
Range blockOf(FunctionLowering &fn, Range range, Worker worker);

/// The workers take turns at chunks of `size` iterations.
void shareRoundRobin(FunctionLowering &fn, Range range, Worker worker, llvm::Value *size,
                     ChunkBody body);

/// Takes chunks from the runtime's dispatcher, which counts in integers of the type of `chunk`.
/// That type must hold the size of the range.
void shareByRuntime(FunctionLowering &fn, Op op, Range range, llvm::Value *kind, llvm::Value *chunk,
                    ChunkBody body);

/// What a worker runs. `strided` is for a worker that gets single iterations at a fixed distance.
/// If it is null, each of those is a chunk.
struct Share {
  ChunkBody chunk;
  StrideBody strided{};
};

/// Shares the range as the `schedule` and `ordered` clauses of `op`, if any, say. With `inOrder`,
/// each thread gets its chunks in increasing order whatever they say.
void shareAmongThreads(FunctionLowering &fn, Op op, Range range, bool inOrder, Share body);
/// Shares the range as the `dist_schedule` clause of `op`, if any, says.
void shareAmongTeams(FunctionLowering &fn, Op op, Range range, Share body);
/// Shares the range among teams, and each team's share among its threads.
void shareAmongAll(FunctionLowering &fn, DistributeOp teams, WsloopOp threads, Range range,
                   bool inOrder, Share body);
/// The same on a GPU for a loop that only names the teams, which `thread` helps to run.
void spreadAmongAll(FunctionLowering &fn, Op teams, Worker thread, Range range, Share body);

} // namespace davit
