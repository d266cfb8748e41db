/* The handles, constants and callbacks of <tierfold/endpoints.h>. TIER_EP_NAME is MPI 3.1's MPI_NAME.
 * Later releases add values, and never renumber them. */
#ifndef TIERFOLD_ENDPOINTS_TYPES_H
#define TIERFOLD_ENDPOINTS_TYPES_H

/* A handle is a number in the clothes of a pointer, so a call can tell a stale or foreign one. */
typedef struct tier_ep_comm_handle *tier_ep_comm;
typedef struct tier_ep_group_handle *tier_ep_group;
typedef struct tier_ep_datatype_handle *tier_ep_datatype;
typedef struct tier_ep_op_handle *tier_ep_op;
typedef struct tier_ep_request_handle *tier_ep_request;
typedef struct tier_ep_message_handle *tier_ep_message;
typedef struct tier_ep_info_handle *tier_ep_info;
typedef struct tier_ep_errhandler_handle *tier_ep_errhandler;

typedef long tier_ep_aint;
__extension__ typedef long long tier_ep_offset;
__extension__ typedef long long tier_ep_count;

/* The three public members also answer to the standard's names, for <mpi.h>. */
typedef struct tier_ep_status {
  __extension__ union { int source, MPI_SOURCE; };
  __extension__ union { int tag, MPI_TAG; };
  __extension__ union { int error, MPI_ERROR; };
  int private_cancelled;
  tier_ep_count private_bytes, reserved;
} tier_ep_status;

/* The low four bits of a handle are its kind. */
#define TIER_EP_COMM_NULL ((tier_ep_comm)0)
#define TIER_EP_COMM_WORLD ((tier_ep_comm)0x11) /* these two belong to the thread: see tier_ep_attach() */
#define TIER_EP_COMM_SELF ((tier_ep_comm)0x21)

#define TIER_EP_GROUP_NULL ((tier_ep_group)0)
#define TIER_EP_GROUP_EMPTY ((tier_ep_group)0x12)

#define TIER_EP_DATATYPE_NULL ((tier_ep_datatype)0)
#define TIER_EP_CHAR ((tier_ep_datatype)0x13)
#define TIER_EP_SIGNED_CHAR ((tier_ep_datatype)0x23)
#define TIER_EP_UNSIGNED_CHAR ((tier_ep_datatype)0x33)
#define TIER_EP_BYTE ((tier_ep_datatype)0x43)
#define TIER_EP_WCHAR ((tier_ep_datatype)0x53)
#define TIER_EP_SHORT ((tier_ep_datatype)0x63)
#define TIER_EP_UNSIGNED_SHORT ((tier_ep_datatype)0x73)
#define TIER_EP_INT ((tier_ep_datatype)0x83)
#define TIER_EP_UNSIGNED ((tier_ep_datatype)0x93)
#define TIER_EP_LONG ((tier_ep_datatype)0xa3)
#define TIER_EP_UNSIGNED_LONG ((tier_ep_datatype)0xb3)
#define TIER_EP_LONG_LONG ((tier_ep_datatype)0xc3)
#define TIER_EP_UNSIGNED_LONG_LONG ((tier_ep_datatype)0xd3)
#define TIER_EP_FLOAT ((tier_ep_datatype)0xe3)
#define TIER_EP_DOUBLE ((tier_ep_datatype)0xf3)
#define TIER_EP_LONG_DOUBLE ((tier_ep_datatype)0x103)
#define TIER_EP_C_BOOL ((tier_ep_datatype)0x113)
#define TIER_EP_INT8_T ((tier_ep_datatype)0x123)
#define TIER_EP_INT16_T ((tier_ep_datatype)0x133)
#define TIER_EP_INT32_T ((tier_ep_datatype)0x143)
#define TIER_EP_INT64_T ((tier_ep_datatype)0x153)
#define TIER_EP_UINT8_T ((tier_ep_datatype)0x163)
#define TIER_EP_UINT16_T ((tier_ep_datatype)0x173)
#define TIER_EP_UINT32_T ((tier_ep_datatype)0x183)
#define TIER_EP_UINT64_T ((tier_ep_datatype)0x193)
#define TIER_EP_AINT ((tier_ep_datatype)0x1a3)
#define TIER_EP_OFFSET ((tier_ep_datatype)0x1b3)
#define TIER_EP_COUNT ((tier_ep_datatype)0x1c3)
#define TIER_EP_C_FLOAT_COMPLEX ((tier_ep_datatype)0x1d3)
#define TIER_EP_C_DOUBLE_COMPLEX ((tier_ep_datatype)0x1e3)
#define TIER_EP_C_LONG_DOUBLE_COMPLEX ((tier_ep_datatype)0x1f3)
#define TIER_EP_CXX_BOOL ((tier_ep_datatype)0x203)
#define TIER_EP_CXX_FLOAT_COMPLEX ((tier_ep_datatype)0x213)
#define TIER_EP_CXX_DOUBLE_COMPLEX ((tier_ep_datatype)0x223)
#define TIER_EP_CXX_LONG_DOUBLE_COMPLEX ((tier_ep_datatype)0x233)
#define TIER_EP_FLOAT_INT ((tier_ep_datatype)0x243)
#define TIER_EP_DOUBLE_INT ((tier_ep_datatype)0x253)
#define TIER_EP_LONG_INT ((tier_ep_datatype)0x263)
#define TIER_EP_2INT ((tier_ep_datatype)0x273)
#define TIER_EP_SHORT_INT ((tier_ep_datatype)0x283)
#define TIER_EP_LONG_DOUBLE_INT ((tier_ep_datatype)0x293)
#define TIER_EP_PACKED ((tier_ep_datatype)0x2a3)
#define TIER_EP_LB ((tier_ep_datatype)0x2b3)
#define TIER_EP_UB ((tier_ep_datatype)0x2c3)
#define TIER_EP_LONG_LONG_INT TIER_EP_LONG_LONG
#define TIER_EP_C_COMPLEX TIER_EP_C_FLOAT_COMPLEX

/* Fortran's types, which C programs borrow. */
#define TIER_EP_CHARACTER ((tier_ep_datatype)0x2d3)
#define TIER_EP_LOGICAL ((tier_ep_datatype)0x2e3)
#define TIER_EP_INTEGER ((tier_ep_datatype)0x2f3)
#define TIER_EP_INTEGER1 ((tier_ep_datatype)0x303)
#define TIER_EP_INTEGER2 ((tier_ep_datatype)0x313)
#define TIER_EP_INTEGER4 ((tier_ep_datatype)0x323)
#define TIER_EP_INTEGER8 ((tier_ep_datatype)0x333)
#define TIER_EP_REAL ((tier_ep_datatype)0x343)
#define TIER_EP_REAL4 ((tier_ep_datatype)0x353)
#define TIER_EP_REAL8 ((tier_ep_datatype)0x363)
#define TIER_EP_DOUBLE_PRECISION ((tier_ep_datatype)0x373)
#define TIER_EP_COMPLEX ((tier_ep_datatype)0x383)
#define TIER_EP_COMPLEX8 ((tier_ep_datatype)0x393)
#define TIER_EP_COMPLEX16 ((tier_ep_datatype)0x3a3)
#define TIER_EP_DOUBLE_COMPLEX ((tier_ep_datatype)0x3b3)
#define TIER_EP_2INTEGER ((tier_ep_datatype)0x3c3)

#define TIER_EP_OP_NULL ((tier_ep_op)0)
#define TIER_EP_MAX ((tier_ep_op)0x14)
#define TIER_EP_MIN ((tier_ep_op)0x24)
#define TIER_EP_SUM ((tier_ep_op)0x34)
#define TIER_EP_PROD ((tier_ep_op)0x44)
#define TIER_EP_LAND ((tier_ep_op)0x54)
#define TIER_EP_BAND ((tier_ep_op)0x64)
#define TIER_EP_LOR ((tier_ep_op)0x74)
#define TIER_EP_BOR ((tier_ep_op)0x84)
#define TIER_EP_LXOR ((tier_ep_op)0x94)
#define TIER_EP_BXOR ((tier_ep_op)0xa4)
#define TIER_EP_MAXLOC ((tier_ep_op)0xb4)
#define TIER_EP_MINLOC ((tier_ep_op)0xc4)
#define TIER_EP_REPLACE ((tier_ep_op)0xd4)
#define TIER_EP_NO_OP ((tier_ep_op)0xe4)

#define TIER_EP_REQUEST_NULL ((tier_ep_request)0)

#define TIER_EP_MESSAGE_NULL ((tier_ep_message)0)
#define TIER_EP_MESSAGE_NO_PROC ((tier_ep_message)0x16)

#define TIER_EP_INFO_NULL ((tier_ep_info)0)
#define TIER_EP_INFO_ENV ((tier_ep_info)0x17)

#define TIER_EP_ERRHANDLER_NULL ((tier_ep_errhandler)0)
#define TIER_EP_ERRORS_ARE_FATAL ((tier_ep_errhandler)0x18)
#define TIER_EP_ERRORS_RETURN ((tier_ep_errhandler)0x28)

#define TIER_EP_BOTTOM ((void *)0)
#define TIER_EP_IN_PLACE ((void *)1)
#define TIER_EP_STATUS_IGNORE ((tier_ep_status *)0)
#define TIER_EP_STATUSES_IGNORE ((tier_ep_status *)0)

enum {
  TIER_EP_ANY_SOURCE = -1,
  TIER_EP_PROC_NULL = -2,
  TIER_EP_ROOT = -4,
  TIER_EP_ANY_TAG = -1,
  TIER_EP_UNDEFINED = -32766
};

enum {
  TIER_EP_MAX_PROCESSOR_NAME = 256,
  TIER_EP_MAX_LIBRARY_VERSION_STRING = 256,
  TIER_EP_MAX_ERROR_STRING = 512,
  TIER_EP_MAX_OBJECT_NAME = 128,
  TIER_EP_MAX_INFO_KEY = 255,
  TIER_EP_MAX_INFO_VAL = 1024,
  TIER_EP_BSEND_OVERHEAD = 96,
  TIER_EP_MAX_ENDPOINTS = 65536 /* alive in one process */
};

enum { TIER_EP_IDENT, TIER_EP_CONGRUENT, TIER_EP_SIMILAR, TIER_EP_UNEQUAL };
enum { TIER_EP_THREAD_SINGLE, TIER_EP_THREAD_FUNNELED, TIER_EP_THREAD_SERIALIZED, TIER_EP_THREAD_MULTIPLE };
enum { TIER_EP_GRAPH = 1, TIER_EP_CART, TIER_EP_DIST_GRAPH };
enum { TIER_EP_COMM_TYPE_SHARED = 1 };
enum { TIER_EP_ORDER_C = 1, TIER_EP_ORDER_FORTRAN };
enum { TIER_EP_DISTRIBUTE_BLOCK = 1, TIER_EP_DISTRIBUTE_CYCLIC, TIER_EP_DISTRIBUTE_NONE };
enum { TIER_EP_DISTRIBUTE_DFLT_DARG = -49767 };
enum { TIER_EP_TYPECLASS_REAL = 1, TIER_EP_TYPECLASS_INTEGER, TIER_EP_TYPECLASS_COMPLEX };

enum {
  TIER_EP_COMBINER_NAMED = 1,
  TIER_EP_COMBINER_DUP,
  TIER_EP_COMBINER_CONTIGUOUS,
  TIER_EP_COMBINER_VECTOR,
  TIER_EP_COMBINER_HVECTOR,
  TIER_EP_COMBINER_INDEXED,
  TIER_EP_COMBINER_HINDEXED,
  TIER_EP_COMBINER_INDEXED_BLOCK,
  TIER_EP_COMBINER_HINDEXED_BLOCK,
  TIER_EP_COMBINER_STRUCT,
  TIER_EP_COMBINER_SUBARRAY,
  TIER_EP_COMBINER_DARRAY,
  TIER_EP_COMBINER_F90_REAL,
  TIER_EP_COMBINER_F90_COMPLEX,
  TIER_EP_COMBINER_F90_INTEGER,
  TIER_EP_COMBINER_RESIZED
};

/* The keys of the predefined attributes. */
enum {
  TIER_EP_KEYVAL_INVALID,
  TIER_EP_TAG_UB,
  TIER_EP_HOST,
  TIER_EP_IO,
  TIER_EP_WTIME_IS_GLOBAL,
  TIER_EP_UNIVERSE_SIZE,
  TIER_EP_LASTUSEDCODE,
  TIER_EP_APPNUM
};

/* A failed call returns one of these classes. */
enum {
  TIER_EP_SUCCESS,
  TIER_EP_ERR_BUFFER,
  TIER_EP_ERR_COUNT,
  TIER_EP_ERR_TYPE,
  TIER_EP_ERR_TAG,
  TIER_EP_ERR_COMM,
  TIER_EP_ERR_RANK,
  TIER_EP_ERR_REQUEST,
  TIER_EP_ERR_ROOT,
  TIER_EP_ERR_GROUP,
  TIER_EP_ERR_OP,
  TIER_EP_ERR_TOPOLOGY,
  TIER_EP_ERR_DIMS,
  TIER_EP_ERR_ARG,
  TIER_EP_ERR_UNKNOWN,
  TIER_EP_ERR_TRUNCATE,
  TIER_EP_ERR_OTHER,
  TIER_EP_ERR_INTERN,
  TIER_EP_ERR_IN_STATUS,
  TIER_EP_ERR_PENDING,
  TIER_EP_ERR_KEYVAL,
  TIER_EP_ERR_NO_MEM,
  TIER_EP_ERR_BASE,
  TIER_EP_ERR_INFO_KEY,
  TIER_EP_ERR_INFO_VALUE,
  TIER_EP_ERR_INFO_NOKEY,
  TIER_EP_ERR_SPAWN,
  TIER_EP_ERR_PORT,
  TIER_EP_ERR_SERVICE,
  TIER_EP_ERR_NAME,
  TIER_EP_ERR_WIN,
  TIER_EP_ERR_SIZE,
  TIER_EP_ERR_DISP,
  TIER_EP_ERR_INFO,
  TIER_EP_ERR_LOCKTYPE,
  TIER_EP_ERR_ASSERT,
  TIER_EP_ERR_RMA_CONFLICT,
  TIER_EP_ERR_RMA_SYNC,
  TIER_EP_ERR_RMA_RANGE,
  TIER_EP_ERR_RMA_ATTACH,
  TIER_EP_ERR_RMA_SHARED,
  TIER_EP_ERR_RMA_FLAVOR,
  TIER_EP_ERR_FILE,
  TIER_EP_ERR_NOT_SAME,
  TIER_EP_ERR_AMODE,
  TIER_EP_ERR_UNSUPPORTED_DATAREP,
  TIER_EP_ERR_UNSUPPORTED_OPERATION,
  TIER_EP_ERR_NO_SUCH_FILE,
  TIER_EP_ERR_FILE_EXISTS,
  TIER_EP_ERR_BAD_FILE,
  TIER_EP_ERR_ACCESS,
  TIER_EP_ERR_NO_SPACE,
  TIER_EP_ERR_QUOTA,
  TIER_EP_ERR_READ_ONLY,
  TIER_EP_ERR_FILE_IN_USE,
  TIER_EP_ERR_DUP_DATAREP,
  TIER_EP_ERR_CONVERSION,
  TIER_EP_ERR_IO,
  TIER_EP_ERR_LASTCODE = 255
};

typedef void tier_ep_user_function(void *left, void *right_and_result, int *count, tier_ep_datatype *type);
typedef void tier_ep_comm_errhandler_function(tier_ep_comm *comm, int *code, ...);

/* Where a keyval is created, NULL stands for the callbacks that do nothing. */
typedef int tier_ep_comm_copy_attr_function(tier_ep_comm comm, int keyval, void *state, void *in, void *out, int *flag);
typedef int tier_ep_comm_delete_attr_function(tier_ep_comm comm, int keyval, void *value, void *state);
typedef int tier_ep_type_copy_attr_function(tier_ep_datatype type, int keyval, void *state, void *in, void *out,
                                            int *flag);
typedef int tier_ep_type_delete_attr_function(tier_ep_datatype type, int keyval, void *value, void *state);

#endif
