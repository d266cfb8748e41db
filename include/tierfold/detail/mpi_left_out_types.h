/* The types and constants of the features that <mpi.h> leaves out, for programs that only mention them. */
#ifndef TIERFOLD_DETAIL_MPI_LEFT_OUT_TYPES_H
#define TIERFOLD_DETAIL_MPI_LEFT_OUT_TYPES_H

typedef struct tier_mpi_win_handle *MPI_Win;
typedef void MPI_Win_errhandler_function(MPI_Win *, int *, ...);
typedef MPI_Win_errhandler_function MPI_Win_errhandler_fn;
typedef int MPI_Win_copy_attr_function(MPI_Win, int, void *, void *, void *, int *);
typedef int MPI_Win_delete_attr_function(MPI_Win, int, void *, void *);

#define MPI_WIN_NULL ((MPI_Win)0)
#define MPI_WIN_DUP_FN ((MPI_Win_copy_attr_function *)0)
#define MPI_WIN_NULL_COPY_FN ((MPI_Win_copy_attr_function *)0)
#define MPI_WIN_NULL_DELETE_FN ((MPI_Win_delete_attr_function *)0)
#define MPI_WIN_BASE (-1)
#define MPI_WIN_SIZE (-2)
#define MPI_WIN_DISP_UNIT (-3)
#define MPI_WIN_CREATE_FLAVOR (-4)
#define MPI_WIN_MODEL (-5)
#define MPI_WIN_FLAVOR_CREATE 1
#define MPI_WIN_FLAVOR_ALLOCATE 2
#define MPI_WIN_FLAVOR_DYNAMIC 3
#define MPI_WIN_FLAVOR_SHARED 4
#define MPI_WIN_SEPARATE 1
#define MPI_WIN_UNIFIED 2
#define MPI_LOCK_EXCLUSIVE 1
#define MPI_LOCK_SHARED 2
#define MPI_MODE_NOCHECK 0x400
#define MPI_MODE_NOSTORE 0x800
#define MPI_MODE_NOPUT 0x1000
#define MPI_MODE_NOPRECEDE 0x2000
#define MPI_MODE_NOSUCCEED 0x4000

typedef struct tier_mpi_file_handle *MPI_File;
typedef void MPI_File_errhandler_function(MPI_File *, int *, ...);
typedef MPI_File_errhandler_function MPI_File_errhandler_fn;

#define MPI_FILE_NULL ((MPI_File)0)
#define MPI_MODE_CREATE 0x1
#define MPI_MODE_RDONLY 0x2
#define MPI_MODE_WRONLY 0x4
#define MPI_MODE_RDWR 0x8
#define MPI_MODE_DELETE_ON_CLOSE 0x10
#define MPI_MODE_UNIQUE_OPEN 0x20
#define MPI_MODE_EXCL 0x40
#define MPI_MODE_APPEND 0x80
#define MPI_MODE_SEQUENTIAL 0x100
#define MPI_SEEK_SET 1
#define MPI_SEEK_CUR 2
#define MPI_SEEK_END 3
#define MPI_DISPLACEMENT_CURRENT ((MPI_Offset)-1)
#define MPI_MAX_DATAREP_STRING 128

#define MPI_ARGV_NULL ((char **)0)
#define MPI_ARGVS_NULL ((char ***)0)
#define MPI_ERRCODES_IGNORE ((int *)0)
#define MPI_MAX_PORT_NAME 256

#define MPI_UNWEIGHTED ((int *)4)
#define MPI_WEIGHTS_EMPTY ((int *)8)

typedef int MPI_Grequest_query_function(void *, MPI_Status *);
typedef int MPI_Grequest_free_function(void *);
typedef int MPI_Grequest_cancel_function(void *, int);

#define MPI_F_STATUS_IGNORE ((MPI_Fint *)0)
#define MPI_F_STATUSES_IGNORE ((MPI_Fint *)0)
#define MPI_2REAL MPI_DATATYPE_NULL
#define MPI_2DOUBLE_PRECISION MPI_DATATYPE_NULL
#define MPI_INTEGER16 MPI_DATATYPE_NULL
#define MPI_REAL16 MPI_DATATYPE_NULL
#define MPI_COMPLEX32 MPI_DATATYPE_NULL

/* No call gives these combiners of MPI 2. */
#define MPI_COMBINER_HVECTOR_INTEGER (-1)
#define MPI_COMBINER_HINDEXED_INTEGER (-2)
#define MPI_COMBINER_STRUCT_INTEGER (-3)

#endif
