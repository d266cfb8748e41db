/* Threads as MPI ranks. docs/endpoints.md is the manual for this header.
 *
 * tier_ep_name() takes the arguments and has the meaning of MPI 3.1's MPI_Name(). The first few calls have no
 * counterpart there. Every call is thread-safe. A failed one returns MPI's error class, unless the communicator has
 * been given another error handler. */
#ifndef TIERFOLD_ENDPOINTS_H
#define TIERFOLD_ENDPOINTS_H

#include "detail/export.h"

#ifdef __cplusplus
extern "C" {
#endif

#include "endpoints/types.h"

/* The processes that endpoints are spread over: TIER_EP_NO_MPI for this one alone, or tier_ep_mpi(an MPI_Comm) from
 * <tierfold/endpoints_mpi.h>. */
typedef struct tier_ep_parent {
  const struct tier_ep_bridge *bridge;
  unsigned long comm;
} tier_ep_parent;

static __inline__ tier_ep_parent tier_ep_no_mpi(void) {
  tier_ep_parent none = {0, 0};
  return none;
}
#define TIER_EP_NO_MPI (tier_ep_no_mpi())

/* Makes one communicator, and fills `comms` with this process's `count` handles to it, each a rank of its own. Ranks
 * count by process, then by index. One thread of each process of `parent` calls it, and each may ask for another count,
 * zero too. Any thread may then use a handle, and each is freed with tier_ep_comm_free().
 *
 * With "tierfold_shared_endpoints" set to "true" in `info`, no deadlock is reported: say so if several threads are in
 * calls on one endpoint at once. tier_ep_comm_set_info() takes the same key.
 *
 * If any process asks for more than one, MPI must provide MPI_THREAD_SERIALIZED. Below MPI_THREAD_MULTIPLE, no thread
 * may call MPI itself while another is in a call of this header. */
TIER_API int tier_ep_comm_create_endpoints(tier_ep_parent parent, int count, tier_ep_info info, tier_ep_comm comms[]);

/* Makes the calling thread a part of the rank that `comm` is: in this thread, TIER_EP_COMM_WORLD then stands for
 * `comm`, and TIER_EP_COMM_SELF for that rank alone. Several threads may attach to one handle. TIER_EP_COMM_NULL
 * detaches, and freeing `comm` detaches them all. */
TIER_API int tier_ep_attach(tier_ep_comm comm);

/* The message of this thread's last failed call, valid until its next one. */
TIER_API const char *tier_ep_last_error(void);

/* Any handle as an int, and back, as MPI's c2f and f2c calls do. */
TIER_API int tier_ep_handle_to_int(const void *handle);
TIER_API void *tier_ep_handle_from_int(int number);

/* ---- Point to point ---- */

TIER_API int tier_ep_send(const void *buf, int count, tier_ep_datatype type, int dest, int tag, tier_ep_comm comm);
TIER_API int tier_ep_ssend(const void *buf, int count, tier_ep_datatype type, int dest, int tag, tier_ep_comm comm);
TIER_API int tier_ep_bsend(const void *buf, int count, tier_ep_datatype type, int dest, int tag, tier_ep_comm comm);
TIER_API int tier_ep_rsend(const void *buf, int count, tier_ep_datatype type, int dest, int tag, tier_ep_comm comm);
TIER_API int tier_ep_recv(void *buf, int count, tier_ep_datatype type, int source, int tag, tier_ep_comm comm,
                          tier_ep_status *status);
TIER_API int tier_ep_sendrecv(const void *sendbuf, int sendcount, tier_ep_datatype sendtype, int dest, int sendtag,
                              void *recvbuf, int recvcount, tier_ep_datatype recvtype, int source, int recvtag,
                              tier_ep_comm comm, tier_ep_status *status);
TIER_API int tier_ep_sendrecv_replace(void *buf, int count, tier_ep_datatype type, int dest, int sendtag, int source,
                                      int recvtag, tier_ep_comm comm, tier_ep_status *status);
TIER_API int tier_ep_isend(const void *buf, int count, tier_ep_datatype type, int dest, int tag, tier_ep_comm comm,
                           tier_ep_request *request);
TIER_API int tier_ep_issend(const void *buf, int count, tier_ep_datatype type, int dest, int tag, tier_ep_comm comm,
                            tier_ep_request *request);
TIER_API int tier_ep_ibsend(const void *buf, int count, tier_ep_datatype type, int dest, int tag, tier_ep_comm comm,
                            tier_ep_request *request);
TIER_API int tier_ep_irsend(const void *buf, int count, tier_ep_datatype type, int dest, int tag, tier_ep_comm comm,
                            tier_ep_request *request);
TIER_API int tier_ep_irecv(void *buf, int count, tier_ep_datatype type, int source, int tag, tier_ep_comm comm,
                           tier_ep_request *request);
TIER_API int tier_ep_send_init(const void *buf, int count, tier_ep_datatype type, int dest, int tag, tier_ep_comm comm,
                               tier_ep_request *request);
TIER_API int tier_ep_ssend_init(const void *buf, int count, tier_ep_datatype type, int dest, int tag, tier_ep_comm comm,
                                tier_ep_request *request);
TIER_API int tier_ep_bsend_init(const void *buf, int count, tier_ep_datatype type, int dest, int tag, tier_ep_comm comm,
                                tier_ep_request *request);
TIER_API int tier_ep_rsend_init(const void *buf, int count, tier_ep_datatype type, int dest, int tag, tier_ep_comm comm,
                                tier_ep_request *request);
TIER_API int tier_ep_recv_init(void *buf, int count, tier_ep_datatype type, int source, int tag, tier_ep_comm comm,
                               tier_ep_request *request);
TIER_API int tier_ep_probe(int source, int tag, tier_ep_comm comm, tier_ep_status *status);
TIER_API int tier_ep_iprobe(int source, int tag, tier_ep_comm comm, int *flag, tier_ep_status *status);
TIER_API int tier_ep_mprobe(int source, int tag, tier_ep_comm comm, tier_ep_message *message, tier_ep_status *status);
TIER_API int tier_ep_improbe(int source, int tag, tier_ep_comm comm, int *flag, tier_ep_message *message,
                             tier_ep_status *status);
TIER_API int tier_ep_mrecv(void *buf, int count, tier_ep_datatype type, tier_ep_message *message,
                           tier_ep_status *status);
TIER_API int tier_ep_imrecv(void *buf, int count, tier_ep_datatype type, tier_ep_message *message,
                            tier_ep_request *request);
TIER_API int tier_ep_buffer_attach(void *buffer, int size);
TIER_API int tier_ep_buffer_detach(void *buffer_address, int *size);

/* ---- Requests and statuses ---- */

TIER_API int tier_ep_start(tier_ep_request *request);
TIER_API int tier_ep_startall(int count, tier_ep_request requests[]);
TIER_API int tier_ep_wait(tier_ep_request *request, tier_ep_status *status);
TIER_API int tier_ep_test(tier_ep_request *request, int *flag, tier_ep_status *status);
TIER_API int tier_ep_waitany(int count, tier_ep_request requests[], int *index, tier_ep_status *status);
TIER_API int tier_ep_testany(int count, tier_ep_request requests[], int *index, int *flag, tier_ep_status *status);
TIER_API int tier_ep_waitall(int count, tier_ep_request requests[], tier_ep_status *statuses);
TIER_API int tier_ep_testall(int count, tier_ep_request requests[], int *flag, tier_ep_status *statuses);
TIER_API int tier_ep_waitsome(int count, tier_ep_request requests[], int *outcount, int indices[],
                              tier_ep_status *statuses);
TIER_API int tier_ep_testsome(int count, tier_ep_request requests[], int *outcount, int indices[],
                              tier_ep_status *statuses);
TIER_API int tier_ep_request_get_status(tier_ep_request request, int *flag, tier_ep_status *status);
TIER_API int tier_ep_request_free(tier_ep_request *request);
TIER_API int tier_ep_cancel(tier_ep_request *request);
TIER_API int tier_ep_test_cancelled(const tier_ep_status *status, int *flag);
TIER_API int tier_ep_get_count(const tier_ep_status *status, tier_ep_datatype type, int *count);
TIER_API int tier_ep_get_elements(const tier_ep_status *status, tier_ep_datatype type, int *count);
TIER_API int tier_ep_get_elements_x(const tier_ep_status *status, tier_ep_datatype type, tier_ep_count *count);
TIER_API int tier_ep_status_set_elements(tier_ep_status *status, tier_ep_datatype type, int count);
TIER_API int tier_ep_status_set_elements_x(tier_ep_status *status, tier_ep_datatype type, tier_ep_count count);
TIER_API int tier_ep_status_set_cancelled(tier_ep_status *status, int flag);

/* ---- Collectives ----
 * Reductions group the ranks as docs/order.md groups items, whether or not the operation commutes. */

TIER_API int tier_ep_barrier(tier_ep_comm comm);
TIER_API int tier_ep_ibarrier(tier_ep_comm comm, tier_ep_request *request);
TIER_API int tier_ep_bcast(void *buf, int count, tier_ep_datatype type, int root, tier_ep_comm comm);
TIER_API int tier_ep_ibcast(void *buf, int count, tier_ep_datatype type, int root, tier_ep_comm comm,
                            tier_ep_request *request);
TIER_API int tier_ep_gather(const void *sendbuf, int sendcount, tier_ep_datatype sendtype, void *recvbuf, int recvcount,
                            tier_ep_datatype recvtype, int root, tier_ep_comm comm);
TIER_API int tier_ep_igather(const void *sendbuf, int sendcount, tier_ep_datatype sendtype, void *recvbuf,
                             int recvcount, tier_ep_datatype recvtype, int root, tier_ep_comm comm,
                             tier_ep_request *request);
TIER_API int tier_ep_gatherv(const void *sendbuf, int sendcount, tier_ep_datatype sendtype, void *recvbuf,
                             const int recvcounts[], const int displs[], tier_ep_datatype recvtype, int root,
                             tier_ep_comm comm);
TIER_API int tier_ep_igatherv(const void *sendbuf, int sendcount, tier_ep_datatype sendtype, void *recvbuf,
                              const int recvcounts[], const int displs[], tier_ep_datatype recvtype, int root,
                              tier_ep_comm comm, tier_ep_request *request);
TIER_API int tier_ep_scatter(const void *sendbuf, int sendcount, tier_ep_datatype sendtype, void *recvbuf,
                             int recvcount, tier_ep_datatype recvtype, int root, tier_ep_comm comm);
TIER_API int tier_ep_iscatter(const void *sendbuf, int sendcount, tier_ep_datatype sendtype, void *recvbuf,
                              int recvcount, tier_ep_datatype recvtype, int root, tier_ep_comm comm,
                              tier_ep_request *request);
TIER_API int tier_ep_scatterv(const void *sendbuf, const int sendcounts[], const int displs[],
                              tier_ep_datatype sendtype, void *recvbuf, int recvcount, tier_ep_datatype recvtype,
                              int root, tier_ep_comm comm);
TIER_API int tier_ep_iscatterv(const void *sendbuf, const int sendcounts[], const int displs[],
                               tier_ep_datatype sendtype, void *recvbuf, int recvcount, tier_ep_datatype recvtype,
                               int root, tier_ep_comm comm, tier_ep_request *request);
TIER_API int tier_ep_allgather(const void *sendbuf, int sendcount, tier_ep_datatype sendtype, void *recvbuf,
                               int recvcount, tier_ep_datatype recvtype, tier_ep_comm comm);
TIER_API int tier_ep_iallgather(const void *sendbuf, int sendcount, tier_ep_datatype sendtype, void *recvbuf,
                                int recvcount, tier_ep_datatype recvtype, tier_ep_comm comm, tier_ep_request *request);
TIER_API int tier_ep_allgatherv(const void *sendbuf, int sendcount, tier_ep_datatype sendtype, void *recvbuf,
                                const int recvcounts[], const int displs[], tier_ep_datatype recvtype,
                                tier_ep_comm comm);
TIER_API int tier_ep_iallgatherv(const void *sendbuf, int sendcount, tier_ep_datatype sendtype, void *recvbuf,
                                 const int recvcounts[], const int displs[], tier_ep_datatype recvtype,
                                 tier_ep_comm comm, tier_ep_request *request);
TIER_API int tier_ep_alltoall(const void *sendbuf, int sendcount, tier_ep_datatype sendtype, void *recvbuf,
                              int recvcount, tier_ep_datatype recvtype, tier_ep_comm comm);
TIER_API int tier_ep_ialltoall(const void *sendbuf, int sendcount, tier_ep_datatype sendtype, void *recvbuf,
                               int recvcount, tier_ep_datatype recvtype, tier_ep_comm comm, tier_ep_request *request);
TIER_API int tier_ep_alltoallv(const void *sendbuf, const int sendcounts[], const int sdispls[],
                               tier_ep_datatype sendtype, void *recvbuf, const int recvcounts[], const int rdispls[],
                               tier_ep_datatype recvtype, tier_ep_comm comm);
TIER_API int tier_ep_ialltoallv(const void *sendbuf, const int sendcounts[], const int sdispls[],
                                tier_ep_datatype sendtype, void *recvbuf, const int recvcounts[], const int rdispls[],
                                tier_ep_datatype recvtype, tier_ep_comm comm, tier_ep_request *request);
TIER_API int tier_ep_alltoallw(const void *sendbuf, const int sendcounts[], const int sdispls[],
                               const tier_ep_datatype sendtypes[], void *recvbuf, const int recvcounts[],
                               const int rdispls[], const tier_ep_datatype recvtypes[], tier_ep_comm comm);
TIER_API int tier_ep_ialltoallw(const void *sendbuf, const int sendcounts[], const int sdispls[],
                                const tier_ep_datatype sendtypes[], void *recvbuf, const int recvcounts[],
                                const int rdispls[], const tier_ep_datatype recvtypes[], tier_ep_comm comm,
                                tier_ep_request *request);
TIER_API int tier_ep_reduce(const void *sendbuf, void *recvbuf, int count, tier_ep_datatype type, tier_ep_op op,
                            int root, tier_ep_comm comm);
TIER_API int tier_ep_ireduce(const void *sendbuf, void *recvbuf, int count, tier_ep_datatype type, tier_ep_op op,
                             int root, tier_ep_comm comm, tier_ep_request *request);
TIER_API int tier_ep_allreduce(const void *sendbuf, void *recvbuf, int count, tier_ep_datatype type, tier_ep_op op,
                               tier_ep_comm comm);
TIER_API int tier_ep_iallreduce(const void *sendbuf, void *recvbuf, int count, tier_ep_datatype type, tier_ep_op op,
                                tier_ep_comm comm, tier_ep_request *request);
TIER_API int tier_ep_reduce_scatter(const void *sendbuf, void *recvbuf, const int recvcounts[], tier_ep_datatype type,
                                    tier_ep_op op, tier_ep_comm comm);
TIER_API int tier_ep_ireduce_scatter(const void *sendbuf, void *recvbuf, const int recvcounts[], tier_ep_datatype type,
                                     tier_ep_op op, tier_ep_comm comm, tier_ep_request *request);
TIER_API int tier_ep_reduce_scatter_block(const void *sendbuf, void *recvbuf, int recvcount, tier_ep_datatype type,
                                          tier_ep_op op, tier_ep_comm comm);
TIER_API int tier_ep_ireduce_scatter_block(const void *sendbuf, void *recvbuf, int recvcount, tier_ep_datatype type,
                                           tier_ep_op op, tier_ep_comm comm, tier_ep_request *request);
TIER_API int tier_ep_scan(const void *sendbuf, void *recvbuf, int count, tier_ep_datatype type, tier_ep_op op,
                          tier_ep_comm comm);
TIER_API int tier_ep_iscan(const void *sendbuf, void *recvbuf, int count, tier_ep_datatype type, tier_ep_op op,
                           tier_ep_comm comm, tier_ep_request *request);
TIER_API int tier_ep_exscan(const void *sendbuf, void *recvbuf, int count, tier_ep_datatype type, tier_ep_op op,
                            tier_ep_comm comm);
TIER_API int tier_ep_iexscan(const void *sendbuf, void *recvbuf, int count, tier_ep_datatype type, tier_ep_op op,
                             tier_ep_comm comm, tier_ep_request *request);

/* ---- Operations ---- */

TIER_API int tier_ep_op_create(tier_ep_user_function *function, int commute, tier_ep_op *op);
TIER_API int tier_ep_op_free(tier_ep_op *op);
TIER_API int tier_ep_op_commutative(tier_ep_op op, int *commute);
TIER_API int tier_ep_reduce_local(const void *inbuf, void *inoutbuf, int count, tier_ep_datatype type, tier_ep_op op);

/* ---- Communicators ---- */

TIER_API int tier_ep_comm_rank(tier_ep_comm comm, int *rank);
TIER_API int tier_ep_comm_size(tier_ep_comm comm, int *size);
TIER_API int tier_ep_comm_test_inter(tier_ep_comm comm, int *flag);
TIER_API int tier_ep_comm_remote_size(tier_ep_comm comm, int *size);
TIER_API int tier_ep_comm_compare(tier_ep_comm comm1, tier_ep_comm comm2, int *result);
TIER_API int tier_ep_comm_dup(tier_ep_comm comm, tier_ep_comm *newcomm);
TIER_API int tier_ep_comm_idup(tier_ep_comm comm, tier_ep_comm *newcomm, tier_ep_request *request);
TIER_API int tier_ep_comm_dup_with_info(tier_ep_comm comm, tier_ep_info info, tier_ep_comm *newcomm);
TIER_API int tier_ep_comm_split(tier_ep_comm comm, int color, int key, tier_ep_comm *newcomm);
TIER_API int tier_ep_comm_split_type(tier_ep_comm comm, int split_type, int key, tier_ep_info info,
                                     tier_ep_comm *newcomm);
TIER_API int tier_ep_comm_create(tier_ep_comm comm, tier_ep_group group, tier_ep_comm *newcomm);
TIER_API int tier_ep_comm_create_group(tier_ep_comm comm, tier_ep_group group, int tag, tier_ep_comm *newcomm);
TIER_API int tier_ep_comm_free(tier_ep_comm *comm);
TIER_API int tier_ep_intercomm_create(tier_ep_comm local_comm, int local_leader, tier_ep_comm peer_comm,
                                      int remote_leader, int tag, tier_ep_comm *intercomm);
TIER_API int tier_ep_intercomm_merge(tier_ep_comm intercomm, int high, tier_ep_comm *intracomm);
TIER_API int tier_ep_comm_set_name(tier_ep_comm comm, const char *name);
TIER_API int tier_ep_comm_get_name(tier_ep_comm comm, char *name, int *length);
TIER_API int tier_ep_comm_set_info(tier_ep_comm comm, tier_ep_info info);
TIER_API int tier_ep_comm_get_info(tier_ep_comm comm, tier_ep_info *info);

/* ---- Groups ---- */

TIER_API int tier_ep_comm_group(tier_ep_comm comm, tier_ep_group *group);
TIER_API int tier_ep_comm_remote_group(tier_ep_comm comm, tier_ep_group *group);
TIER_API int tier_ep_group_size(tier_ep_group group, int *size);
TIER_API int tier_ep_group_rank(tier_ep_group group, int *rank);
TIER_API int tier_ep_group_translate_ranks(tier_ep_group group1, int count, const int ranks1[], tier_ep_group group2,
                                           int ranks2[]);
TIER_API int tier_ep_group_compare(tier_ep_group group1, tier_ep_group group2, int *result);
TIER_API int tier_ep_group_union(tier_ep_group group1, tier_ep_group group2, tier_ep_group *newgroup);
TIER_API int tier_ep_group_intersection(tier_ep_group group1, tier_ep_group group2, tier_ep_group *newgroup);
TIER_API int tier_ep_group_difference(tier_ep_group group1, tier_ep_group group2, tier_ep_group *newgroup);
TIER_API int tier_ep_group_incl(tier_ep_group group, int count, const int ranks[], tier_ep_group *newgroup);
TIER_API int tier_ep_group_excl(tier_ep_group group, int count, const int ranks[], tier_ep_group *newgroup);
TIER_API int tier_ep_group_range_incl(tier_ep_group group, int count, int ranges[][3], tier_ep_group *newgroup);
TIER_API int tier_ep_group_range_excl(tier_ep_group group, int count, int ranges[][3], tier_ep_group *newgroup);
TIER_API int tier_ep_group_free(tier_ep_group *group);

/* ---- Cartesian topologies ---- */

TIER_API int tier_ep_dims_create(int nodes, int ndims, int dims[]);
TIER_API int tier_ep_cart_create(tier_ep_comm comm, int ndims, const int dims[], const int periods[], int reorder,
                                 tier_ep_comm *newcomm);
TIER_API int tier_ep_cart_sub(tier_ep_comm comm, const int remain_dims[], tier_ep_comm *newcomm);
TIER_API int tier_ep_cart_map(tier_ep_comm comm, int ndims, const int dims[], const int periods[], int *rank);
TIER_API int tier_ep_topo_test(tier_ep_comm comm, int *topology);
TIER_API int tier_ep_cartdim_get(tier_ep_comm comm, int *ndims);
TIER_API int tier_ep_cart_get(tier_ep_comm comm, int maxdims, int dims[], int periods[], int coords[]);
TIER_API int tier_ep_cart_rank(tier_ep_comm comm, const int coords[], int *rank);
TIER_API int tier_ep_cart_coords(tier_ep_comm comm, int rank, int maxdims, int coords[]);
TIER_API int tier_ep_cart_shift(tier_ep_comm comm, int direction, int displacement, int *source, int *dest);

/* ---- Attributes ---- */

TIER_API int tier_ep_comm_create_keyval(tier_ep_comm_copy_attr_function *on_copy,
                                        tier_ep_comm_delete_attr_function *on_delete, int *keyval, void *state);
TIER_API int tier_ep_comm_free_keyval(int *keyval);
TIER_API int tier_ep_comm_set_attr(tier_ep_comm comm, int keyval, void *value);
TIER_API int tier_ep_comm_get_attr(tier_ep_comm comm, int keyval, void *value_address, int *flag);
TIER_API int tier_ep_comm_delete_attr(tier_ep_comm comm, int keyval);
TIER_API int tier_ep_type_create_keyval(tier_ep_type_copy_attr_function *on_copy,
                                        tier_ep_type_delete_attr_function *on_delete, int *keyval, void *state);
TIER_API int tier_ep_type_free_keyval(int *keyval);
TIER_API int tier_ep_type_set_attr(tier_ep_datatype type, int keyval, void *value);
TIER_API int tier_ep_type_get_attr(tier_ep_datatype type, int keyval, void *value_address, int *flag);
TIER_API int tier_ep_type_delete_attr(tier_ep_datatype type, int keyval);

/* ---- Datatypes ---- */

TIER_API int tier_ep_type_contiguous(int count, tier_ep_datatype oldtype, tier_ep_datatype *newtype);
TIER_API int tier_ep_type_vector(int count, int blocklength, int stride, tier_ep_datatype oldtype,
                                 tier_ep_datatype *newtype);
TIER_API int tier_ep_type_create_hvector(int count, int blocklength, tier_ep_aint stride, tier_ep_datatype oldtype,
                                         tier_ep_datatype *newtype);
TIER_API int tier_ep_type_indexed(int count, const int blocklengths[], const int displs[], tier_ep_datatype oldtype,
                                  tier_ep_datatype *newtype);
TIER_API int tier_ep_type_create_hindexed(int count, const int blocklengths[], const tier_ep_aint displs[],
                                          tier_ep_datatype oldtype, tier_ep_datatype *newtype);
TIER_API int tier_ep_type_create_indexed_block(int count, int blocklength, const int displs[], tier_ep_datatype oldtype,
                                               tier_ep_datatype *newtype);
TIER_API int tier_ep_type_create_hindexed_block(int count, int blocklength, const tier_ep_aint displs[],
                                                tier_ep_datatype oldtype, tier_ep_datatype *newtype);
TIER_API int tier_ep_type_create_struct(int count, const int blocklengths[], const tier_ep_aint displs[],
                                        const tier_ep_datatype types[], tier_ep_datatype *newtype);
TIER_API int tier_ep_type_create_subarray(int ndims, const int sizes[], const int subsizes[], const int starts[],
                                          int order, tier_ep_datatype oldtype, tier_ep_datatype *newtype);
TIER_API int tier_ep_type_create_darray(int size, int rank, int ndims, const int gsizes[], const int distribs[],
                                        const int dargs[], const int psizes[], int order, tier_ep_datatype oldtype,
                                        tier_ep_datatype *newtype);
TIER_API int tier_ep_type_create_resized(tier_ep_datatype oldtype, tier_ep_aint lb, tier_ep_aint extent,
                                         tier_ep_datatype *newtype);
TIER_API int tier_ep_type_dup(tier_ep_datatype oldtype, tier_ep_datatype *newtype);
TIER_API int tier_ep_type_commit(tier_ep_datatype *type);
TIER_API int tier_ep_type_free(tier_ep_datatype *type);
TIER_API int tier_ep_type_size(tier_ep_datatype type, int *size);
TIER_API int tier_ep_type_size_x(tier_ep_datatype type, tier_ep_count *size);
TIER_API int tier_ep_type_get_extent(tier_ep_datatype type, tier_ep_aint *lb, tier_ep_aint *extent);
TIER_API int tier_ep_type_get_extent_x(tier_ep_datatype type, tier_ep_count *lb, tier_ep_count *extent);
TIER_API int tier_ep_type_get_true_extent(tier_ep_datatype type, tier_ep_aint *lb, tier_ep_aint *extent);
TIER_API int tier_ep_type_get_true_extent_x(tier_ep_datatype type, tier_ep_count *lb, tier_ep_count *extent);
TIER_API int tier_ep_type_get_envelope(tier_ep_datatype type, int *integers, int *addresses, int *types, int *combiner);
TIER_API int tier_ep_type_get_contents(tier_ep_datatype type, int max_integers, int max_addresses, int max_types,
                                       int integers[], tier_ep_aint addresses[], tier_ep_datatype types[]);
TIER_API int tier_ep_type_match_size(int typeclass, int size, tier_ep_datatype *type);
TIER_API int tier_ep_type_set_name(tier_ep_datatype type, const char *name);
TIER_API int tier_ep_type_get_name(tier_ep_datatype type, char *name, int *length);
TIER_API int tier_ep_get_address(const void *location, tier_ep_aint *address);
TIER_API int tier_ep_pack(const void *inbuf, int incount, tier_ep_datatype type, void *outbuf, int outsize,
                          int *position, tier_ep_comm comm);
TIER_API int tier_ep_unpack(const void *inbuf, int insize, int *position, void *outbuf, int outcount,
                            tier_ep_datatype type, tier_ep_comm comm);
TIER_API int tier_ep_pack_size(int incount, tier_ep_datatype type, tier_ep_comm comm, int *size);

/* ---- Info ---- */

TIER_API int tier_ep_info_create(tier_ep_info *info);
TIER_API int tier_ep_info_set(tier_ep_info info, const char *key, const char *value);
TIER_API int tier_ep_info_delete(tier_ep_info info, const char *key);
TIER_API int tier_ep_info_get(tier_ep_info info, const char *key, int length, char *value, int *flag);
TIER_API int tier_ep_info_get_valuelen(tier_ep_info info, const char *key, int *length, int *flag);
TIER_API int tier_ep_info_get_nkeys(tier_ep_info info, int *count);
TIER_API int tier_ep_info_get_nthkey(tier_ep_info info, int n, char *key);
TIER_API int tier_ep_info_dup(tier_ep_info info, tier_ep_info *newinfo);
TIER_API int tier_ep_info_free(tier_ep_info *info);

/* ---- Errors ---- */

TIER_API int tier_ep_comm_create_errhandler(tier_ep_comm_errhandler_function *function, tier_ep_errhandler *errhandler);
TIER_API int tier_ep_comm_set_errhandler(tier_ep_comm comm, tier_ep_errhandler errhandler);
TIER_API int tier_ep_comm_get_errhandler(tier_ep_comm comm, tier_ep_errhandler *errhandler);
TIER_API int tier_ep_comm_call_errhandler(tier_ep_comm comm, int code);
TIER_API int tier_ep_errhandler_free(tier_ep_errhandler *errhandler);
TIER_API int tier_ep_error_class(int code, int *error_class);
TIER_API int tier_ep_error_string(int code, char *string, int *length);
TIER_API int tier_ep_add_error_class(int *error_class);
TIER_API int tier_ep_add_error_code(int error_class, int *code);
TIER_API int tier_ep_add_error_string(int code, const char *string);

/* ---- The environment ----
 * Only programs written around MPI_COMM_WORLD need init and finalize, which act on the attached rank. */

TIER_API int tier_ep_init(int *argc, char ***argv);
TIER_API int tier_ep_init_thread(int *argc, char ***argv, int required, int *provided);
TIER_API int tier_ep_initialized(int *flag);
TIER_API int tier_ep_query_thread(int *provided);
TIER_API int tier_ep_is_thread_main(int *flag);
TIER_API int tier_ep_finalize(void);
TIER_API int tier_ep_finalized(int *flag);
TIER_API int tier_ep_abort(tier_ep_comm comm, int code);
TIER_API int tier_ep_get_processor_name(char *name, int *length);
TIER_API int tier_ep_get_version(int *version, int *subversion);
TIER_API int tier_ep_get_library_version(char *version, int *length);
TIER_API int tier_ep_alloc_mem(tier_ep_aint size, tier_ep_info info, void *base_address);
TIER_API int tier_ep_free_mem(void *base);
TIER_API double tier_ep_wtime(void);
TIER_API double tier_ep_wtick(void);

#ifdef __cplusplus
}
#endif

#endif
