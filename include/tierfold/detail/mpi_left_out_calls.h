/* The calls of <mpi.h> that only raise MPI_ERR_UNSUPPORTED_OPERATION. The includer defines
 * TIER_MPI_LEFT_OUT(Name, comm, parameters), where `comm` has the error handler to use, or is 0 for the world's. */
/* clang-format off */

/* One-sided communication */
TIER_MPI_LEFT_OUT(Win_create, comm, (void *base, MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, MPI_Win *win))
TIER_MPI_LEFT_OUT(Win_allocate, comm, (MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, void *base,
    MPI_Win *win))
TIER_MPI_LEFT_OUT(Win_allocate_shared, comm, (MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, void *base,
    MPI_Win *win))
TIER_MPI_LEFT_OUT(Win_create_dynamic, comm, (MPI_Info info, MPI_Comm comm, MPI_Win *win))
TIER_MPI_LEFT_OUT(Win_shared_query, 0, (MPI_Win win, int target, MPI_Aint *size, int *unit, void *base))
TIER_MPI_LEFT_OUT(Win_attach, 0, (MPI_Win win, void *base, MPI_Aint size))
TIER_MPI_LEFT_OUT(Win_detach, 0, (MPI_Win win, const void *base))
TIER_MPI_LEFT_OUT(Win_free, 0, (MPI_Win *win))
TIER_MPI_LEFT_OUT(Put, 0, (const void *buf, int count, MPI_Datatype type, int target, MPI_Aint disp, int target_count,
    MPI_Datatype target_type, MPI_Win win))
TIER_MPI_LEFT_OUT(Rput, 0, (const void *buf, int count, MPI_Datatype type, int target, MPI_Aint disp, int target_count,
    MPI_Datatype target_type, MPI_Win win, MPI_Request *request))
TIER_MPI_LEFT_OUT(Get, 0, (void *buf, int count, MPI_Datatype type, int target, MPI_Aint disp, int target_count,
    MPI_Datatype target_type, MPI_Win win))
TIER_MPI_LEFT_OUT(Rget, 0, (void *buf, int count, MPI_Datatype type, int target, MPI_Aint disp, int target_count,
    MPI_Datatype target_type, MPI_Win win, MPI_Request *request))
TIER_MPI_LEFT_OUT(Accumulate, 0, (const void *buf, int count, MPI_Datatype type, int target, MPI_Aint disp,
    int target_count, MPI_Datatype target_type, MPI_Op op, MPI_Win win))
TIER_MPI_LEFT_OUT(Raccumulate, 0, (const void *buf, int count, MPI_Datatype type, int target, MPI_Aint disp,
    int target_count, MPI_Datatype target_type, MPI_Op op, MPI_Win win, MPI_Request *request))
TIER_MPI_LEFT_OUT(Get_accumulate, 0, (const void *buf, int count, MPI_Datatype type, void *result, int result_count,
    MPI_Datatype result_type, int target, MPI_Aint disp, int target_count, MPI_Datatype target_type, MPI_Op op,
    MPI_Win win))
TIER_MPI_LEFT_OUT(Rget_accumulate, 0, (const void *buf, int count, MPI_Datatype type, void *result, int result_count,
    MPI_Datatype result_type, int target, MPI_Aint disp, int target_count, MPI_Datatype target_type, MPI_Op op,
    MPI_Win win, MPI_Request *request))
TIER_MPI_LEFT_OUT(Fetch_and_op, 0, (const void *buf, void *result, MPI_Datatype type, int target, MPI_Aint disp,
    MPI_Op op, MPI_Win win))
TIER_MPI_LEFT_OUT(Compare_and_swap, 0, (const void *buf, const void *compare, void *result, MPI_Datatype type,
    int target, MPI_Aint disp, MPI_Win win))
TIER_MPI_LEFT_OUT(Win_fence, 0, (int mode, MPI_Win win))
TIER_MPI_LEFT_OUT(Win_lock_all, 0, (int mode, MPI_Win win))
TIER_MPI_LEFT_OUT(Win_start, 0, (MPI_Group group, int mode, MPI_Win win))
TIER_MPI_LEFT_OUT(Win_post, 0, (MPI_Group group, int mode, MPI_Win win))
TIER_MPI_LEFT_OUT(Win_complete, 0, (MPI_Win win))
TIER_MPI_LEFT_OUT(Win_wait, 0, (MPI_Win win))
TIER_MPI_LEFT_OUT(Win_unlock_all, 0, (MPI_Win win))
TIER_MPI_LEFT_OUT(Win_flush_all, 0, (MPI_Win win))
TIER_MPI_LEFT_OUT(Win_flush_local_all, 0, (MPI_Win win))
TIER_MPI_LEFT_OUT(Win_sync, 0, (MPI_Win win))
TIER_MPI_LEFT_OUT(Win_test, 0, (MPI_Win win, int *flag))
TIER_MPI_LEFT_OUT(Win_lock, 0, (int lock_type, int target, int mode, MPI_Win win))
TIER_MPI_LEFT_OUT(Win_unlock, 0, (int target, MPI_Win win))
TIER_MPI_LEFT_OUT(Win_flush, 0, (int target, MPI_Win win))
TIER_MPI_LEFT_OUT(Win_flush_local, 0, (int target, MPI_Win win))
TIER_MPI_LEFT_OUT(Win_get_group, 0, (MPI_Win win, MPI_Group *group))
TIER_MPI_LEFT_OUT(Win_set_info, 0, (MPI_Win win, MPI_Info info))
TIER_MPI_LEFT_OUT(Win_get_info, 0, (MPI_Win win, MPI_Info *info))
TIER_MPI_LEFT_OUT(Win_create_errhandler, 0, (MPI_Win_errhandler_function *function, MPI_Errhandler *errhandler))
TIER_MPI_LEFT_OUT(Win_set_errhandler, 0, (MPI_Win win, MPI_Errhandler errhandler))
TIER_MPI_LEFT_OUT(Win_get_errhandler, 0, (MPI_Win win, MPI_Errhandler *errhandler))
TIER_MPI_LEFT_OUT(Win_call_errhandler, 0, (MPI_Win win, int code))
TIER_MPI_LEFT_OUT(Win_set_name, 0, (MPI_Win win, const char *name))
TIER_MPI_LEFT_OUT(Win_get_name, 0, (MPI_Win win, char *name, int *length))
TIER_MPI_LEFT_OUT(Win_create_keyval, 0, (MPI_Win_copy_attr_function *on_copy, MPI_Win_delete_attr_function *on_delete,
    int *keyval, void *state))
TIER_MPI_LEFT_OUT(Win_free_keyval, 0, (int *keyval))
TIER_MPI_LEFT_OUT(Win_set_attr, 0, (MPI_Win win, int keyval, void *value))
TIER_MPI_LEFT_OUT(Win_get_attr, 0, (MPI_Win win, int keyval, void *value, int *flag))
TIER_MPI_LEFT_OUT(Win_delete_attr, 0, (MPI_Win win, int keyval))

/* Files */
TIER_MPI_LEFT_OUT(File_open, comm, (MPI_Comm comm, const char *name, int mode, MPI_Info info, MPI_File *file))
TIER_MPI_LEFT_OUT(File_close, 0, (MPI_File *file))
TIER_MPI_LEFT_OUT(File_delete, 0, (const char *name, MPI_Info info))
TIER_MPI_LEFT_OUT(File_sync, 0, (MPI_File file))
TIER_MPI_LEFT_OUT(File_set_size, 0, (MPI_File file, MPI_Offset size))
TIER_MPI_LEFT_OUT(File_preallocate, 0, (MPI_File file, MPI_Offset size))
TIER_MPI_LEFT_OUT(File_get_size, 0, (MPI_File file, MPI_Offset *offset))
TIER_MPI_LEFT_OUT(File_get_position, 0, (MPI_File file, MPI_Offset *offset))
TIER_MPI_LEFT_OUT(File_get_position_shared, 0, (MPI_File file, MPI_Offset *offset))
TIER_MPI_LEFT_OUT(File_get_amode, 0, (MPI_File file, int *mode))
TIER_MPI_LEFT_OUT(File_set_atomicity, 0, (MPI_File file, int flag))
TIER_MPI_LEFT_OUT(File_get_atomicity, 0, (MPI_File file, int *flag))
TIER_MPI_LEFT_OUT(File_get_group, 0, (MPI_File file, MPI_Group *group))
TIER_MPI_LEFT_OUT(File_set_info, 0, (MPI_File file, MPI_Info info))
TIER_MPI_LEFT_OUT(File_get_info, 0, (MPI_File file, MPI_Info *info))
TIER_MPI_LEFT_OUT(File_create_errhandler, 0, (MPI_File_errhandler_function *function, MPI_Errhandler *errhandler))
TIER_MPI_LEFT_OUT(File_set_errhandler, 0, (MPI_File file, MPI_Errhandler errhandler))
TIER_MPI_LEFT_OUT(File_get_errhandler, 0, (MPI_File file, MPI_Errhandler *errhandler))
TIER_MPI_LEFT_OUT(File_call_errhandler, 0, (MPI_File file, int code))
TIER_MPI_LEFT_OUT(File_set_view, 0, (MPI_File file, MPI_Offset offset, MPI_Datatype etype, MPI_Datatype filetype,
    const char *datarep, MPI_Info info))
TIER_MPI_LEFT_OUT(File_get_view, 0, (MPI_File file, MPI_Offset *offset, MPI_Datatype *etype, MPI_Datatype *filetype,
    char *datarep))
TIER_MPI_LEFT_OUT(File_seek, 0, (MPI_File file, MPI_Offset offset, int whence))
TIER_MPI_LEFT_OUT(File_seek_shared, 0, (MPI_File file, MPI_Offset offset, int whence))
TIER_MPI_LEFT_OUT(File_get_byte_offset, 0, (MPI_File file, MPI_Offset offset, MPI_Offset *disp))
TIER_MPI_LEFT_OUT(File_get_type_extent, 0, (MPI_File file, MPI_Datatype type, MPI_Aint *extent))
TIER_MPI_LEFT_OUT(File_read, 0, (MPI_File file, void *buf, int count, MPI_Datatype type, MPI_Status *status))
TIER_MPI_LEFT_OUT(File_iread, 0, (MPI_File file, void *buf, int count, MPI_Datatype type, MPI_Request *request))
TIER_MPI_LEFT_OUT(File_read_all, 0, (MPI_File file, void *buf, int count, MPI_Datatype type, MPI_Status *status))
TIER_MPI_LEFT_OUT(File_iread_all, 0, (MPI_File file, void *buf, int count, MPI_Datatype type, MPI_Request *request))
TIER_MPI_LEFT_OUT(File_read_all_begin, 0, (MPI_File file, void *buf, int count, MPI_Datatype type))
TIER_MPI_LEFT_OUT(File_read_all_end, 0, (MPI_File file, void *buf, MPI_Status *status))
TIER_MPI_LEFT_OUT(File_read_at, 0, (MPI_File file, MPI_Offset offset, void *buf, int count, MPI_Datatype type,
    MPI_Status *status))
TIER_MPI_LEFT_OUT(File_iread_at, 0, (MPI_File file, MPI_Offset offset, void *buf, int count, MPI_Datatype type,
    MPI_Request *request))
TIER_MPI_LEFT_OUT(File_read_at_all, 0, (MPI_File file, MPI_Offset offset, void *buf, int count, MPI_Datatype type,
    MPI_Status *status))
TIER_MPI_LEFT_OUT(File_iread_at_all, 0, (MPI_File file, MPI_Offset offset, void *buf, int count, MPI_Datatype type,
    MPI_Request *request))
TIER_MPI_LEFT_OUT(File_read_at_all_begin, 0, (MPI_File file, MPI_Offset offset, void *buf, int count,
    MPI_Datatype type))
TIER_MPI_LEFT_OUT(File_read_at_all_end, 0, (MPI_File file, void *buf, MPI_Status *status))
TIER_MPI_LEFT_OUT(File_read_shared, 0, (MPI_File file, void *buf, int count, MPI_Datatype type, MPI_Status *status))
TIER_MPI_LEFT_OUT(File_iread_shared, 0, (MPI_File file, void *buf, int count, MPI_Datatype type, MPI_Request *request))
TIER_MPI_LEFT_OUT(File_read_ordered, 0, (MPI_File file, void *buf, int count, MPI_Datatype type, MPI_Status *status))
TIER_MPI_LEFT_OUT(File_read_ordered_begin, 0, (MPI_File file, void *buf, int count, MPI_Datatype type))
TIER_MPI_LEFT_OUT(File_read_ordered_end, 0, (MPI_File file, void *buf, MPI_Status *status))
TIER_MPI_LEFT_OUT(File_write, 0, (MPI_File file, const void *buf, int count, MPI_Datatype type, MPI_Status *status))
TIER_MPI_LEFT_OUT(File_iwrite, 0, (MPI_File file, const void *buf, int count, MPI_Datatype type, MPI_Request *request))
TIER_MPI_LEFT_OUT(File_write_all, 0, (MPI_File file, const void *buf, int count, MPI_Datatype type,
    MPI_Status *status))
TIER_MPI_LEFT_OUT(File_iwrite_all, 0, (MPI_File file, const void *buf, int count, MPI_Datatype type,
    MPI_Request *request))
TIER_MPI_LEFT_OUT(File_write_all_begin, 0, (MPI_File file, const void *buf, int count, MPI_Datatype type))
TIER_MPI_LEFT_OUT(File_write_all_end, 0, (MPI_File file, const void *buf, MPI_Status *status))
TIER_MPI_LEFT_OUT(File_write_at, 0, (MPI_File file, MPI_Offset offset, const void *buf, int count, MPI_Datatype type,
    MPI_Status *status))
TIER_MPI_LEFT_OUT(File_iwrite_at, 0, (MPI_File file, MPI_Offset offset, const void *buf, int count, MPI_Datatype type,
    MPI_Request *request))
TIER_MPI_LEFT_OUT(File_write_at_all, 0, (MPI_File file, MPI_Offset offset, const void *buf, int count,
    MPI_Datatype type, MPI_Status *status))
TIER_MPI_LEFT_OUT(File_iwrite_at_all, 0, (MPI_File file, MPI_Offset offset, const void *buf, int count,
    MPI_Datatype type, MPI_Request *request))
TIER_MPI_LEFT_OUT(File_write_at_all_begin, 0, (MPI_File file, MPI_Offset offset, const void *buf, int count,
    MPI_Datatype type))
TIER_MPI_LEFT_OUT(File_write_at_all_end, 0, (MPI_File file, const void *buf, MPI_Status *status))
TIER_MPI_LEFT_OUT(File_write_shared, 0, (MPI_File file, const void *buf, int count, MPI_Datatype type,
    MPI_Status *status))
TIER_MPI_LEFT_OUT(File_iwrite_shared, 0, (MPI_File file, const void *buf, int count, MPI_Datatype type,
    MPI_Request *request))
TIER_MPI_LEFT_OUT(File_write_ordered, 0, (MPI_File file, const void *buf, int count, MPI_Datatype type,
    MPI_Status *status))
TIER_MPI_LEFT_OUT(File_write_ordered_begin, 0, (MPI_File file, const void *buf, int count, MPI_Datatype type))
TIER_MPI_LEFT_OUT(File_write_ordered_end, 0, (MPI_File file, const void *buf, MPI_Status *status))

/* Spawning and connecting */
TIER_MPI_LEFT_OUT(Comm_spawn, comm, (const char *command, char *argv[], int count, MPI_Info info, int root,
    MPI_Comm comm, MPI_Comm *intercomm, int codes[]))
TIER_MPI_LEFT_OUT(Comm_spawn_multiple, comm, (int count, char *commands[], char **argvs[], const int counts[],
    const MPI_Info infos[], int root, MPI_Comm comm, MPI_Comm *intercomm, int codes[]))
TIER_MPI_LEFT_OUT(Comm_accept, comm, (const char *port, MPI_Info info, int root, MPI_Comm comm, MPI_Comm *intercomm))
TIER_MPI_LEFT_OUT(Comm_connect, comm, (const char *port, MPI_Info info, int root, MPI_Comm comm, MPI_Comm *intercomm))
TIER_MPI_LEFT_OUT(Comm_join, 0, (int fd, MPI_Comm *intercomm))
TIER_MPI_LEFT_OUT(Open_port, 0, (MPI_Info info, char *port))
TIER_MPI_LEFT_OUT(Close_port, 0, (const char *port))
TIER_MPI_LEFT_OUT(Publish_name, 0, (const char *service, MPI_Info info, const char *port))
TIER_MPI_LEFT_OUT(Unpublish_name, 0, (const char *service, MPI_Info info, const char *port))
TIER_MPI_LEFT_OUT(Lookup_name, 0, (const char *service, MPI_Info info, char *port))

/* Graph topologies and neighbour collectives */
TIER_MPI_LEFT_OUT(Graph_create, comm, (MPI_Comm comm, int nodes, const int index[], const int edges[], int reorder,
    MPI_Comm *graph))
TIER_MPI_LEFT_OUT(Graph_map, comm, (MPI_Comm comm, int nodes, const int index[], const int edges[], int *node))
TIER_MPI_LEFT_OUT(Graphdims_get, comm, (MPI_Comm comm, int *nodes, int *edges))
TIER_MPI_LEFT_OUT(Graph_get, comm, (MPI_Comm comm, int max_index, int max_edges, int index[], int edges[]))
TIER_MPI_LEFT_OUT(Graph_neighbors_count, comm, (MPI_Comm comm, int node, int *count))
TIER_MPI_LEFT_OUT(Graph_neighbors, comm, (MPI_Comm comm, int node, int max_count, int neighbors[]))
TIER_MPI_LEFT_OUT(Dist_graph_create, comm, (MPI_Comm comm, int count, const int sources[], const int degrees[],
    const int dests[], const int *weights, MPI_Info info, int reorder, MPI_Comm *graph))
TIER_MPI_LEFT_OUT(Dist_graph_create_adjacent, comm, (MPI_Comm comm, int indegree, const int sources[],
    const int *source_weights, int outdegree, const int dests[], const int *dest_weights, MPI_Info info, int reorder,
    MPI_Comm *graph))
TIER_MPI_LEFT_OUT(Dist_graph_neighbors_count, comm, (MPI_Comm comm, int *indegree, int *outdegree, int *weighted))
TIER_MPI_LEFT_OUT(Dist_graph_neighbors, comm, (MPI_Comm comm, int indegree, int sources[], int *source_weights,
    int outdegree, int dests[], int *dest_weights))
TIER_MPI_LEFT_OUT(Neighbor_allgather, comm, (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
    int recvcount, MPI_Datatype recvtype, MPI_Comm comm))
TIER_MPI_LEFT_OUT(Ineighbor_allgather, comm, (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
    int recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request))
TIER_MPI_LEFT_OUT(Neighbor_allgatherv, comm, (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
    const int recvcounts[], const int rdispls[], MPI_Datatype recvtype, MPI_Comm comm))
TIER_MPI_LEFT_OUT(Ineighbor_allgatherv, comm, (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
    const int recvcounts[], const int rdispls[], MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request))
TIER_MPI_LEFT_OUT(Neighbor_alltoall, comm, (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
    int recvcount, MPI_Datatype recvtype, MPI_Comm comm))
TIER_MPI_LEFT_OUT(Ineighbor_alltoall, comm, (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
    int recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request))
TIER_MPI_LEFT_OUT(Neighbor_alltoallv, comm, (const void *sendbuf, const int sendcounts[], const int sdispls[],
    MPI_Datatype sendtype, void *recvbuf, const int recvcounts[], const int rdispls[], MPI_Datatype recvtype,
    MPI_Comm comm))
TIER_MPI_LEFT_OUT(Ineighbor_alltoallv, comm, (const void *sendbuf, const int sendcounts[], const int sdispls[],
    MPI_Datatype sendtype, void *recvbuf, const int recvcounts[], const int rdispls[], MPI_Datatype recvtype,
    MPI_Comm comm, MPI_Request *request))
TIER_MPI_LEFT_OUT(Neighbor_alltoallw, comm, (const void *sendbuf, const int sendcounts[], const MPI_Aint sdispls[],
    const MPI_Datatype sendtypes[], void *recvbuf, const int recvcounts[], const MPI_Aint rdispls[],
    const MPI_Datatype recvtypes[], MPI_Comm comm))
TIER_MPI_LEFT_OUT(Ineighbor_alltoallw, comm, (const void *sendbuf, const int sendcounts[], const MPI_Aint sdispls[],
    const MPI_Datatype sendtypes[], void *recvbuf, const int recvcounts[], const MPI_Aint rdispls[],
    const MPI_Datatype recvtypes[], MPI_Comm comm, MPI_Request *request))

/* Generalized requests, external data and Fortran's kinds */
TIER_MPI_LEFT_OUT(Grequest_start, 0, (MPI_Grequest_query_function *on_query, MPI_Grequest_free_function *on_free,
    MPI_Grequest_cancel_function *on_cancel, void *state, MPI_Request *request))
TIER_MPI_LEFT_OUT(Grequest_complete, 0, (MPI_Request request))
TIER_MPI_LEFT_OUT(Pack_external, 0, (const char datarep[], const void *buf, int count, MPI_Datatype type, void *packed,
    MPI_Aint size, MPI_Aint *position))
TIER_MPI_LEFT_OUT(Unpack_external, 0, (const char datarep[], const void *packed, MPI_Aint size, MPI_Aint *position,
    void *buf, int count, MPI_Datatype type))
TIER_MPI_LEFT_OUT(Pack_external_size, 0, (const char datarep[], int count, MPI_Datatype type, MPI_Aint *size))
TIER_MPI_LEFT_OUT(Type_create_f90_integer, 0, (int range, MPI_Datatype *type))
TIER_MPI_LEFT_OUT(Type_create_f90_real, 0, (int precision, int range, MPI_Datatype *type))
TIER_MPI_LEFT_OUT(Type_create_f90_complex, 0, (int precision, int range, MPI_Datatype *type))
