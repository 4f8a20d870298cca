// MPI's ops. Nothing in them depends on an ABI: handles are opaque types, datatypes follow from
// element types, and the values that MPI names are results of ops. See docs/mpi.md.

def Mpi : Trait<"belongs to MPI, and cannot run on a device">;

def MpiCommType : Opaque<"mpi.comm">;
def MpiRequestType : Opaque<"mpi.request">;
def MpiStatusType : Opaque<"mpi.status">;

def MpiReduction : Enum<["", "sum", "prod", "max", "min", "land", "lor", "lxor", "band", "bor",
                         "bxor", "minloc", "maxloc"]>;
def MpiThreadLevel : Enum<["single", "funneled", "serialized", "multiple"]>;
def MpiErrorHandler : Enum<["errors_are_fatal", "errors_return"]>;
def MpiStatusField : Enum<["source", "tag", "error"]>;
def MpiConstant : Enum<["", "any_source", "any_tag", "proc_null", "undefined", "thread_single",
                        "thread_funneled", "thread_serialized", "thread_multiple"]>;
def MpiErrorClass : Enum<[
  "success", "access", "amode", "arg", "assert", "bad_file", "base", "buffer", "comm", "conversion",
  "count", "dims", "disp", "dup_datarep", "errhandler", "file", "file_exists", "file_in_use",
  "group", "info", "info_key", "info_nokey", "info_value", "in_status", "intern", "io", "keyval",
  "locktype", "name", "no_mem", "no_space", "no_such_file", "not_same", "op", "other", "pending",
  "port", "proc_aborted", "quota", "rank", "read_only", "request", "rma_attach", "rma_conflict",
  "rma_flavor", "rma_range", "rma_shared", "rma_sync", "root", "service", "session", "size",
  "spawn", "tag", "topology", "truncate", "type", "unknown", "unsupported_datarep",
  "unsupported_operation", "value_too_large", "win", "lastcode"]>;

def MpiUnsignedClause : Clause<"unsigned", (fields Flag:$isUnsigned), "",
  "The integer elements are unsigned.">;
def MpiBytesClause : Clause<"bytes", (fields Flag:$bytes), "",
  "The `i8` elements are raw bytes, `MPI_BYTE`.">;
def MpiStridedClause : Clause<"strided", (fields Operands<I64>:$repeats, Operands<I64>:$strides),
  "({$repeats by $strides})",
  "The buffer's elements are one row of the message. Each item, outermost first, repeats what "
  "follows it so many times, so many elements apart.">;
def MpiStatusClause : Clause<"status", (fields Operand<Pointer>:$status), "($status)",
  "Where to store the `!mpi.status`, or one for each request. Without it the status is ignored.">;
def MpiRetvalClause : Clause<"retval", (fields Operand<Pointer>:$retval), "($retval)",
  "Where to store the call's return code, an `i32`.">;

class MpiOp<string name, string doc, dag operands = (fields), string text = "",
            Rule gives = NoValue> : Op<"mpi." # name, doc> {
  let members = operands;
  let format = text;
  let result = gives;
  let traits = [Mpi];
}
// An op that is one call of MPI, with a return code.
class MpiCall<string name, string doc, dag operands = (fields), string text = "",
              Rule gives = NoValue, list<Clause> more = []>
    : MpiOp<name, doc, operands, text, gives> {
  let clauses = more # [MpiRetvalClause];
}
// One that moves elements of a type within a communicator.
class MpiTransfer<string name, string doc, dag operands, string text, Rule gives = NoValue,
                  list<Clause> more = []>
    : MpiCall<name, doc, !con((fields TypeAttr:$type), operands, (fields Operand<MpiCommType>:$comm)),
              text # " in $comm", gives, [MpiUnsignedClause, MpiBytesClause] # more>;

defvar Address = Operand<Pointer>;
defvar Count = Operand<I64>;
defvar Int = Operand<I32>;
defvar OnComm = (fields Operand<MpiCommType>:$comm);
defvar OnRequest = (fields Operand<MpiRequestType>:$request);

// The environment.
def MpiInitOp : MpiCall<"init", "Starts MPI.">;
def MpiInitThreadOp : MpiCall<"init_thread", "Starts MPI for threads. Gives the level provided, to "
  "compare with `mpi.constant thread_funneled` and the like.",
  (fields MpiThreadLevel:$level), "$level", I32>;
def MpiFinalizeOp : MpiCall<"finalize", "Ends MPI.">;
def MpiAbortOp : MpiCall<"abort", "Ends all ranks with an exit status.",
  !con((fields Int:$exitStatus), OnComm), "$exitStatus in $comm">;
def MpiWtimeOp : MpiOp<"wtime", "Seconds since some time in the past.", (fields), "", F64>;

// Values that differ between ABIs.
def MpiConstantOp : MpiOp<"constant", "A special rank, tag, color or thread level.",
  (fields MpiConstant:$which), "$which", I32>;
def MpiInPlaceOp : MpiOp<"in_place", "The buffer `MPI_IN_PLACE`.", (fields), "", Pointer>;
def MpiRequestNullOp : MpiOp<"request_null", "A request that is complete.", (fields), "",
                             MpiRequestType>;

// Communicators.
def MpiCommWorldOp : MpiOp<"comm_world", "All ranks.", (fields), "", MpiCommType>;
def MpiCommSelfOp : MpiOp<"comm_self", "This rank alone.", (fields), "", MpiCommType>;
def MpiCommIsNullOp : MpiOp<"comm_is_null", "Whether this is what `mpi.comm_split` gives for the "
  "color `undefined`.", OnComm, "$comm", I1>;
def MpiCommRankOp : MpiCall<"comm_rank", "This process's rank.", OnComm, "$comm", I32>;
def MpiCommSizeOp : MpiCall<"comm_size", "The number of ranks.", OnComm, "$comm", I32>;
def MpiCommSplitOp : MpiCall<"comm_split", "The ranks of the same color, ordered by key.",
  !con(OnComm, (fields Int:$color, Int:$key)), "$comm color $color key $key", MpiCommType>;
def MpiCommDupOp : MpiCall<"comm_dup", "The same ranks, with messages of their own.", OnComm,
  "$comm", MpiCommType>;
def MpiCommFreeOp : MpiCall<"comm_free", "Releases a communicator.", OnComm, "$comm">;
def MpiCommSetErrhandlerOp : MpiCall<"comm_set_errhandler", "Says whether errors end the program, "
  "as they do at first, or are returned.", !con(OnComm, (fields MpiErrorHandler:$handler)),
  "$comm, $handler">;

// Point to point.
defvar Message = (fields Address:$buffer, Count:$count, Int:$peer, Int:$tag);
defvar To = "$type, $buffer[$count] to $peer tag $tag";
defvar From = "$type, $buffer[$count] from $peer tag $tag";
def MpiSendOp : MpiTransfer<"send", "Sends `count` elements.", Message, To, NoValue,
                            [MpiStridedClause]>;
def MpiRecvOp : MpiTransfer<"recv", "Receives at most `count` elements.", Message, From, NoValue,
                            [MpiStridedClause, MpiStatusClause]>;
def MpiIsendOp : MpiTransfer<"isend", "Starts to send.", Message, To, MpiRequestType,
                             [MpiStridedClause]>;
def MpiIrecvOp : MpiTransfer<"irecv", "Starts to receive.", Message, From, MpiRequestType,
                             [MpiStridedClause]>;
def MpiSendrecvOp : MpiTransfer<"sendrecv", "Sends and receives at once.",
  (fields Address:$sendBuffer, Count:$sendCount, Int:$destination, Int:$sendTag,
          Address:$recvBuffer, Count:$recvCount, Int:$source, Int:$recvTag),
  "$type, $sendBuffer[$sendCount] to $destination tag $sendTag, "
  "$recvBuffer[$recvCount] from $source tag $recvTag", NoValue, [MpiStatusClause]>;
def MpiProbeOp : MpiCall<"probe", "Waits for a message, and leaves it to be received.",
  !con((fields Int:$source, Int:$tag), OnComm), "from $source tag $tag in $comm", NoValue,
  [MpiStatusClause]>;
def MpiWaitOp : MpiCall<"wait", "Waits for a request, which is then used up.", OnRequest,
  "$request", NoValue, [MpiStatusClause]>;
def MpiWaitallOp : MpiCall<"waitall", "Waits for an array of requests, and sets each to null.",
  (fields Address:$requests, Count:$count), "$requests[$count]", NoValue, [MpiStatusClause]>;
def MpiTestOp : MpiCall<"test", "Whether a request is complete, and so used up.", OnRequest,
  "$request", I1, [MpiStatusClause]>;
def MpiStatusFieldOp : MpiOp<"status_field", "The source, tag or error code in a status.",
  (fields MpiStatusField:$field, Operand<MpiStatusType>:$status), "$field $status", I32>;
def MpiGetCountOp : MpiCall<"get_count", "How many elements the message had, or `undefined`.",
  (fields TypeAttr:$type, Operand<MpiStatusType>:$status), "$type, $status", I64,
  [MpiUnsignedClause, MpiBytesClause]>;

// Collectives. A count is that of one rank. Lists of counts and displacements are arrays of `i64`.
defvar Buffers = (fields Address:$sendBuffer, Address:$recvBuffer, Count:$count);
defvar Reducing = !con((fields MpiReduction:$reduction), Buffers);
defvar Rooted = (fields Int:$root);
defvar SendLists = (fields Address:$sendCounts, Address:$sendDisplacements);
defvar RecvLists = (fields Address:$recvCounts, Address:$recvDisplacements);
defvar FromOne = "$type, $sendBuffer[$count] into $recvBuffer";
defvar IntoOne = "$type, $sendBuffer into $recvBuffer[$count]";
defvar FromEach = "$type, $sendBuffer[$sendCounts, $sendDisplacements] into $recvBuffer";
defvar IntoEach = "[$recvCounts, $recvDisplacements]";

def MpiBarrierOp : MpiCall<"barrier", "Waits for all ranks.", OnComm, "$comm">;
def MpiBcastOp : MpiTransfer<"bcast", "Copies the root's elements to all ranks.",
  (fields Address:$buffer, Count:$count, Int:$root), "$type, $buffer[$count] root $root">;
def MpiReduceOp : MpiTransfer<"reduce", "Combines the elements of all ranks at the root.",
  !con(Reducing, Rooted), !strconcat("$reduction ", FromOne, " root $root")>;
def MpiAllreduceOp : MpiTransfer<"allreduce", "Combines the elements of all ranks, for all.",
  Reducing, !strconcat("$reduction ", FromOne)>;
def MpiIallreduceOp : MpiTransfer<"iallreduce", "Starts an `mpi.allreduce`.", Reducing,
  !strconcat("$reduction ", FromOne), MpiRequestType>;
def MpiScanOp : MpiTransfer<"scan", "Combines the elements of the ranks up to this one.", Reducing,
  !strconcat("$reduction ", FromOne)>;
def MpiReduceScatterBlockOp : MpiTransfer<"reduce_scatter_block", "Combines the elements of all "
  "ranks, and gives each rank one block.", Reducing, !strconcat("$reduction ", IntoOne)>;
def MpiGatherOp : MpiTransfer<"gather", "Collects a block from each rank at the root.",
  !con(Buffers, Rooted), FromOne # " root $root">;
def MpiGathervOp : MpiTransfer<"gatherv", "Collects blocks of any size at the root.",
  !con(Buffers, RecvLists, Rooted), !strconcat(FromOne, IntoEach, " root $root")>;
def MpiScatterOp : MpiTransfer<"scatter", "Gives each rank one of the root's blocks.",
  !con(Buffers, Rooted), IntoOne # " root $root">;
def MpiScattervOp : MpiTransfer<"scatterv", "Gives each rank a block of any size.",
  !con(Buffers, SendLists, Rooted), FromEach # "[$count] root $root">;
def MpiAllgatherOp : MpiTransfer<"allgather", "Collects a block from each rank, for all.", Buffers,
  FromOne>;
def MpiAllgathervOp : MpiTransfer<"allgatherv", "Collects blocks of any size, for all.",
  !con(Buffers, RecvLists), !strconcat(FromOne, IntoEach)>;
def MpiAlltoallOp : MpiTransfer<"alltoall", "Sends one block to each rank.", Buffers, FromOne>;
def MpiAlltoallvOp : MpiTransfer<"alltoallv", "Sends a block of any size to each rank.",
  !con((fields Address:$sendBuffer, Address:$recvBuffer), SendLists, RecvLists),
  !strconcat(FromEach, IntoEach)>;

// Return codes.
def MpiErrorClassOp : MpiOp<"error_class", "The class of a return code, which is a code itself.",
  (fields Int:$returnCode), "$returnCode", I32>;
def MpiRetvalCheckOp : MpiOp<"retval_check", "Whether a return code is of that class.",
  (fields Int:$returnCode, MpiErrorClass:$errorClass), "$returnCode, $errorClass", I1>;
