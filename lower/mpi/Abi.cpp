// One table for each ABI. A test compares each with its implementation's `mpi.h`.

#include "lower/mpi/Abi.h"

#include <llvm/ADT/StringExtras.h>

namespace davit::mpi {
namespace {

// clang-format off
// MPICH 4, and the implementations that derive from it.
constexpr AbiConstant mpichConstants[] = {
    {"COMM_WORLD", 0x44000000}, {"COMM_SELF", 0x44000001}, {"COMM_NULL", 0x04000000},
    {"REQUEST_NULL", 0x2c000000}, {"ROOT", -3},
    {"STATUS_IGNORE", 1}, {"STATUSES_IGNORE", 1}, {"IN_PLACE", -1}, {"ANY_SOURCE", -2},
    {"ANY_TAG", -1}, {"PROC_NULL", -1}, {"UNDEFINED", -32766}, {"THREAD_SINGLE", 0},
    {"THREAD_FUNNELED", 1}, {"THREAD_SERIALIZED", 2}, {"THREAD_MULTIPLE", 3},
    {"ERRORS_ARE_FATAL", 0x54000000}, {"ERRORS_RETURN", 0x54000001},
    {"BYTE", 0x4c00010d}, {"INT8_T", 0x4c000137}, {"INT16_T", 0x4c000238}, {"INT32_T", 0x4c000439},
    {"INT64_T", 0x4c00083a}, {"UINT8_T", 0x4c00013b}, {"UINT16_T", 0x4c00023c},
    {"UINT32_T", 0x4c00043d}, {"UINT64_T", 0x4c00083e}, {"FLOAT", 0x4c00040a},
    {"DOUBLE", 0x4c00080b}, {"LONG_DOUBLE", 0x4c00100c}, {"C_FLOAT_COMPLEX", 0x4c000840},
    {"C_DOUBLE_COMPLEX", 0x4c001041}, {"C_LONG_DOUBLE_COMPLEX", 0x4c002042}, {"C_BOOL", 0x4c00013f},
    {"FLOAT_INT", 0x8c000000}, {"DOUBLE_INT", 0x8c000001}, {"LONG_DOUBLE_INT", 0x8c000004},
    {"LONG_INT", 0x8c000002}, {"2INT", 0x4c000816}, {"SHORT_INT", 0x8c000003},
    {"MAX", 0x58000001}, {"MIN", 0x58000002}, {"SUM", 0x58000003}, {"PROD", 0x58000004},
    {"LAND", 0x58000005}, {"BAND", 0x58000006}, {"LOR", 0x58000007}, {"BOR", 0x58000008},
    {"LXOR", 0x58000009}, {"BXOR", 0x5800000a}, {"MINLOC", 0x5800000b}, {"MAXLOC", 0x5800000c},
    {"SUCCESS", 0}, {"ERR_ACCESS", 20}, {"ERR_AMODE", 21}, {"ERR_ARG", 12}, {"ERR_ASSERT", 53},
    {"ERR_BAD_FILE", 22}, {"ERR_BASE", 46}, {"ERR_BUFFER", 1}, {"ERR_COMM", 5},
    {"ERR_CONVERSION", 23}, {"ERR_COUNT", 2}, {"ERR_DIMS", 11}, {"ERR_DISP", 52},
    {"ERR_DUP_DATAREP", 24}, {"ERR_FILE", 27}, {"ERR_FILE_EXISTS", 25}, {"ERR_FILE_IN_USE", 26},
    {"ERR_GROUP", 8}, {"ERR_INFO", 28}, {"ERR_INFO_KEY", 29}, {"ERR_INFO_NOKEY", 31},
    {"ERR_INFO_VALUE", 30}, {"ERR_IN_STATUS", 17}, {"ERR_INTERN", 16}, {"ERR_IO", 32},
    {"ERR_KEYVAL", 48}, {"ERR_LOCKTYPE", 47}, {"ERR_NAME", 33}, {"ERR_NO_MEM", 34},
    {"ERR_NO_SPACE", 36}, {"ERR_NO_SUCH_FILE", 37}, {"ERR_NOT_SAME", 35}, {"ERR_OP", 9},
    {"ERR_OTHER", 15}, {"ERR_PENDING", 18}, {"ERR_PORT", 38}, {"ERR_PROC_ABORTED", 76},
    {"ERR_QUOTA", 39}, {"ERR_RANK", 6}, {"ERR_READ_ONLY", 40}, {"ERR_REQUEST", 19},
    {"ERR_RMA_ATTACH", 56}, {"ERR_RMA_CONFLICT", 49}, {"ERR_RMA_FLAVOR", 58}, {"ERR_RMA_RANGE", 55},
    {"ERR_RMA_SHARED", 57}, {"ERR_RMA_SYNC", 50}, {"ERR_ROOT", 7}, {"ERR_SERVICE", 41},
    {"ERR_SESSION", 75}, {"ERR_SIZE", 51}, {"ERR_SPAWN", 42}, {"ERR_TAG", 4}, {"ERR_TOPOLOGY", 10},
    {"ERR_TRUNCATE", 14}, {"ERR_TYPE", 3}, {"ERR_UNKNOWN", 13}, {"ERR_UNSUPPORTED_DATAREP", 43},
    {"ERR_UNSUPPORTED_OPERATION", 44}, {"ERR_VALUE_TOO_LARGE", 77}, {"ERR_WIN", 45},
    {"ERR_LASTCODE", 0x3fffffff},
};

// Open MPI 4.1.
constexpr AbiConstant openMpiConstants[] = {
    {"COMM_WORLD", "ompi_mpi_comm_world"}, {"COMM_SELF", "ompi_mpi_comm_self"},
    {"COMM_NULL", "ompi_mpi_comm_null"}, {"REQUEST_NULL", "ompi_request_null"}, {"ROOT", -4},
    {"STATUS_IGNORE", 0}, {"STATUSES_IGNORE", 0}, {"IN_PLACE", 1}, {"ANY_SOURCE", -1},
    {"ANY_TAG", -1}, {"PROC_NULL", -2}, {"UNDEFINED", -32766}, {"THREAD_SINGLE", 0},
    {"THREAD_FUNNELED", 1}, {"THREAD_SERIALIZED", 2}, {"THREAD_MULTIPLE", 3},
    {"ERRORS_ARE_FATAL", "ompi_mpi_errors_are_fatal"}, {"ERRORS_RETURN", "ompi_mpi_errors_return"},
    {"BYTE", "ompi_mpi_byte"}, {"INT8_T", "ompi_mpi_int8_t"}, {"INT16_T", "ompi_mpi_int16_t"},
    {"INT32_T", "ompi_mpi_int32_t"}, {"INT64_T", "ompi_mpi_int64_t"},
    {"UINT8_T", "ompi_mpi_uint8_t"}, {"UINT16_T", "ompi_mpi_uint16_t"},
    {"UINT32_T", "ompi_mpi_uint32_t"}, {"UINT64_T", "ompi_mpi_uint64_t"},
    {"FLOAT", "ompi_mpi_float"}, {"DOUBLE", "ompi_mpi_double"},
    {"LONG_DOUBLE", "ompi_mpi_long_double"}, {"C_FLOAT_COMPLEX", "ompi_mpi_c_float_complex"},
    {"C_DOUBLE_COMPLEX", "ompi_mpi_c_double_complex"},
    {"C_LONG_DOUBLE_COMPLEX", "ompi_mpi_c_long_double_complex"}, {"C_BOOL", "ompi_mpi_c_bool"},
    {"FLOAT_INT", "ompi_mpi_float_int"}, {"DOUBLE_INT", "ompi_mpi_double_int"},
    {"LONG_DOUBLE_INT", "ompi_mpi_longdbl_int"}, {"LONG_INT", "ompi_mpi_long_int"},
    {"2INT", "ompi_mpi_2int"}, {"SHORT_INT", "ompi_mpi_short_int"},
    {"MAX", "ompi_mpi_op_max"}, {"MIN", "ompi_mpi_op_min"}, {"SUM", "ompi_mpi_op_sum"},
    {"PROD", "ompi_mpi_op_prod"}, {"LAND", "ompi_mpi_op_land"}, {"BAND", "ompi_mpi_op_band"},
    {"LOR", "ompi_mpi_op_lor"}, {"BOR", "ompi_mpi_op_bor"}, {"LXOR", "ompi_mpi_op_lxor"},
    {"BXOR", "ompi_mpi_op_bxor"}, {"MINLOC", "ompi_mpi_op_minloc"},
    {"MAXLOC", "ompi_mpi_op_maxloc"},
    {"SUCCESS", 0}, {"ERR_ACCESS", 20}, {"ERR_AMODE", 21}, {"ERR_ARG", 13}, {"ERR_ASSERT", 22},
    {"ERR_BAD_FILE", 23}, {"ERR_BASE", 24}, {"ERR_BUFFER", 1}, {"ERR_COMM", 5},
    {"ERR_CONVERSION", 25}, {"ERR_COUNT", 2}, {"ERR_DIMS", 12}, {"ERR_DISP", 26},
    {"ERR_DUP_DATAREP", 27}, {"ERR_FILE", 30}, {"ERR_FILE_EXISTS", 28}, {"ERR_FILE_IN_USE", 29},
    {"ERR_GROUP", 9}, {"ERR_INFO", 34}, {"ERR_INFO_KEY", 31}, {"ERR_INFO_NOKEY", 32},
    {"ERR_INFO_VALUE", 33}, {"ERR_IN_STATUS", 18}, {"ERR_INTERN", 17}, {"ERR_IO", 35},
    {"ERR_KEYVAL", 36}, {"ERR_LOCKTYPE", 37}, {"ERR_NAME", 38}, {"ERR_NO_MEM", 39},
    {"ERR_NO_SPACE", 41}, {"ERR_NO_SUCH_FILE", 42}, {"ERR_NOT_SAME", 40}, {"ERR_OP", 10},
    {"ERR_OTHER", 16}, {"ERR_PENDING", 19}, {"ERR_PORT", 43}, {"ERR_QUOTA", 44}, {"ERR_RANK", 6},
    {"ERR_READ_ONLY", 45}, {"ERR_REQUEST", 7}, {"ERR_RMA_ATTACH", 69}, {"ERR_RMA_CONFLICT", 46},
    {"ERR_RMA_FLAVOR", 70}, {"ERR_RMA_RANGE", 68}, {"ERR_RMA_SHARED", 71}, {"ERR_RMA_SYNC", 47},
    {"ERR_ROOT", 8}, {"ERR_SERVICE", 48}, {"ERR_SIZE", 49}, {"ERR_SPAWN", 50}, {"ERR_TAG", 4},
    {"ERR_TOPOLOGY", 11}, {"ERR_TRUNCATE", 15}, {"ERR_TYPE", 3}, {"ERR_UNKNOWN", 14},
    {"ERR_UNSUPPORTED_DATAREP", 51}, {"ERR_UNSUPPORTED_OPERATION", 52}, {"ERR_WIN", 53},
    {"ERR_LASTCODE", 92},
};

// The standard ABI of MPI 5.
constexpr AbiConstant standardConstants[] = {
    {"COMM_WORLD", 0x101}, {"COMM_SELF", 0x102}, {"COMM_NULL", 0x100}, {"REQUEST_NULL", 0x180},
    {"ROOT", -4},
    {"STATUS_IGNORE", 0}, {"STATUSES_IGNORE", 0}, {"IN_PLACE", 1}, {"ANY_SOURCE", -1},
    {"ANY_TAG", -2}, {"PROC_NULL", -3}, {"UNDEFINED", -32766}, {"THREAD_SINGLE", 0},
    {"THREAD_FUNNELED", 1024}, {"THREAD_SERIALIZED", 2048}, {"THREAD_MULTIPLE", 4096},
    {"ERRORS_ARE_FATAL", 0x141}, {"ERRORS_RETURN", 0x143},
    {"BYTE", 0x247}, {"INT8_T", 0x240}, {"INT16_T", 0x248}, {"INT32_T", 0x250}, {"INT64_T", 0x258},
    {"UINT8_T", 0x241}, {"UINT16_T", 0x249}, {"UINT32_T", 0x251}, {"UINT64_T", 0x259},
    {"FLOAT", 0x210}, {"DOUBLE", 0x214}, {"LONG_DOUBLE", 0x220}, {"C_FLOAT_COMPLEX", 0x212},
    {"C_DOUBLE_COMPLEX", 0x216}, {"C_LONG_DOUBLE_COMPLEX", 0x224}, {"C_BOOL", 0x238},
    {"FLOAT_INT", 0x228}, {"DOUBLE_INT", 0x229}, {"LONG_DOUBLE_INT", 0x22d}, {"LONG_INT", 0x22a},
    {"2INT", 0x22b}, {"SHORT_INT", 0x22c},
    {"MAX", 0x23}, {"MIN", 0x22}, {"SUM", 0x21}, {"PROD", 0x24}, {"LAND", 0x30}, {"BAND", 0x28},
    {"LOR", 0x31}, {"BOR", 0x29}, {"LXOR", 0x32}, {"BXOR", 0x2a}, {"MINLOC", 0x38},
    {"MAXLOC", 0x39},
    {"SUCCESS", 0}, {"ERR_ACCESS", 20}, {"ERR_AMODE", 21}, {"ERR_ARG", 13}, {"ERR_ASSERT", 22},
    {"ERR_BAD_FILE", 23}, {"ERR_BASE", 24}, {"ERR_BUFFER", 1}, {"ERR_COMM", 5},
    {"ERR_CONVERSION", 25}, {"ERR_COUNT", 2}, {"ERR_DIMS", 12}, {"ERR_DISP", 26},
    {"ERR_DUP_DATAREP", 27}, {"ERR_ERRHANDLER", 61}, {"ERR_FILE", 30}, {"ERR_FILE_EXISTS", 28},
    {"ERR_FILE_IN_USE", 29}, {"ERR_GROUP", 9}, {"ERR_INFO", 34}, {"ERR_INFO_KEY", 31},
    {"ERR_INFO_NOKEY", 32}, {"ERR_INFO_VALUE", 33}, {"ERR_IN_STATUS", 19}, {"ERR_INTERN", 17},
    {"ERR_IO", 35}, {"ERR_KEYVAL", 36}, {"ERR_LOCKTYPE", 37}, {"ERR_NAME", 38}, {"ERR_NO_MEM", 39},
    {"ERR_NO_SPACE", 41}, {"ERR_NO_SUCH_FILE", 42}, {"ERR_NOT_SAME", 40}, {"ERR_OP", 10},
    {"ERR_OTHER", 16}, {"ERR_PENDING", 18}, {"ERR_PORT", 43}, {"ERR_PROC_ABORTED", 58},
    {"ERR_QUOTA", 44}, {"ERR_RANK", 6}, {"ERR_READ_ONLY", 45}, {"ERR_REQUEST", 7},
    {"ERR_RMA_ATTACH", 46}, {"ERR_RMA_CONFLICT", 47}, {"ERR_RMA_FLAVOR", 57}, {"ERR_RMA_RANGE", 48},
    {"ERR_RMA_SHARED", 49}, {"ERR_RMA_SYNC", 50}, {"ERR_ROOT", 8}, {"ERR_SERVICE", 51},
    {"ERR_SESSION", 60}, {"ERR_SIZE", 52}, {"ERR_SPAWN", 53}, {"ERR_TAG", 4}, {"ERR_TOPOLOGY", 11},
    {"ERR_TRUNCATE", 15}, {"ERR_TYPE", 3}, {"ERR_UNKNOWN", 14}, {"ERR_UNSUPPORTED_DATAREP", 54},
    {"ERR_UNSUPPORTED_OPERATION", 55}, {"ERR_VALUE_TOO_LARGE", 59}, {"ERR_WIN", 56},
    {"ERR_LASTCODE", 0x3fff},
};
// clang-format on

constexpr llvm::StringLiteral mpichNames[] = {"mpich", "intelmpi", "mvapich", "mvapich2",
                                              "craympich"};
constexpr llvm::StringLiteral openMpiNames[] = {"openmpi"};
constexpr llvm::StringLiteral standardNames[] = {"abi"};

constexpr Abi abis[] = {
    {.key = "mpich",
     .title = "MPICH",
     .names = mpichNames,
     .pointerHandles = false,
     .largeCounts = true,
     .distrustUnsignedOrder = true,
     .status = {20, 4, {8, 12, 16}},
     .constants = mpichConstants},
    {.key = "openmpi",
     .title = "Open MPI",
     .names = openMpiNames,
     .pointerHandles = true,
     .largeCounts = false,
     .distrustNarrowSums = true,
     .status = {24, 8, {0, 4, 8}},
     .constants = openMpiConstants},
    {.key = "abi",
     .title = "the standard ABI",
     .names = standardNames,
     .pointerHandles = true,
     .largeCounts = true,
     .status = {32, 4, {0, 4, 8}},
     .constants = standardConstants},
};

} // namespace

llvm::ArrayRef<Abi> allAbis() { return abis; }

const Abi *findAbi(llvm::StringRef implementation) {
  std::string name = implementation.lower();
  llvm::erase_if(name, llvm::isSpace);
  for (const Abi &abi : abis)
    if (llvm::is_contained(abi.names, name))
      return &abi;
  return nullptr;
}

} // namespace davit::mpi
