/* The calls of <mpi.h> that have no twin in the endpoints library. The includer defines
 * TIER_MPI_OWN(result, Name, parameters). */
/* clang-format off */

TIER_MPI_OWN(int, Abort, (MPI_Comm comm, int code))
TIER_MPI_OWN(int, Pcontrol, (int level, ...))
TIER_MPI_OWN(int, Comm_get_parent, (MPI_Comm *parent))
TIER_MPI_OWN(int, Comm_disconnect, (MPI_Comm *comm))
TIER_MPI_OWN(MPI_Aint, Aint_add, (MPI_Aint base, MPI_Aint disp))
TIER_MPI_OWN(MPI_Aint, Aint_diff, (MPI_Aint addr1, MPI_Aint addr2))

/* Removed from the standard, and still in use */
TIER_MPI_OWN(int, Type_extent, (MPI_Datatype type, MPI_Aint *extent))
TIER_MPI_OWN(int, Type_lb, (MPI_Datatype type, MPI_Aint *displacement))
TIER_MPI_OWN(int, Type_ub, (MPI_Datatype type, MPI_Aint *displacement))

/* The predefined attribute callbacks */
TIER_MPI_OWN(int, COMM_DUP_FN, (MPI_Comm comm, int keyval, void *state, void *in, void *out, int *flag))
TIER_MPI_OWN(int, COMM_NULL_COPY_FN, (MPI_Comm comm, int keyval, void *state, void *in, void *out, int *flag))
TIER_MPI_OWN(int, COMM_NULL_DELETE_FN, (MPI_Comm comm, int keyval, void *value, void *state))
TIER_MPI_OWN(int, TYPE_DUP_FN, (MPI_Datatype type, int keyval, void *state, void *in, void *out, int *flag))
TIER_MPI_OWN(int, TYPE_NULL_COPY_FN, (MPI_Datatype type, int keyval, void *state, void *in, void *out, int *flag))
TIER_MPI_OWN(int, TYPE_NULL_DELETE_FN, (MPI_Datatype type, int keyval, void *value, void *state))

/* Handles and statuses as integers */
TIER_MPI_OWN(MPI_Fint, Comm_c2f, (MPI_Comm handle))
TIER_MPI_OWN(MPI_Comm, Comm_f2c, (MPI_Fint number))
TIER_MPI_OWN(MPI_Fint, Errhandler_c2f, (MPI_Errhandler handle))
TIER_MPI_OWN(MPI_Errhandler, Errhandler_f2c, (MPI_Fint number))
TIER_MPI_OWN(MPI_Fint, File_c2f, (MPI_File handle))
TIER_MPI_OWN(MPI_File, File_f2c, (MPI_Fint number))
TIER_MPI_OWN(MPI_Fint, Group_c2f, (MPI_Group handle))
TIER_MPI_OWN(MPI_Group, Group_f2c, (MPI_Fint number))
TIER_MPI_OWN(MPI_Fint, Info_c2f, (MPI_Info handle))
TIER_MPI_OWN(MPI_Info, Info_f2c, (MPI_Fint number))
TIER_MPI_OWN(MPI_Fint, Message_c2f, (MPI_Message handle))
TIER_MPI_OWN(MPI_Message, Message_f2c, (MPI_Fint number))
TIER_MPI_OWN(MPI_Fint, Op_c2f, (MPI_Op handle))
TIER_MPI_OWN(MPI_Op, Op_f2c, (MPI_Fint number))
TIER_MPI_OWN(MPI_Fint, Request_c2f, (MPI_Request handle))
TIER_MPI_OWN(MPI_Request, Request_f2c, (MPI_Fint number))
TIER_MPI_OWN(MPI_Fint, Type_c2f, (MPI_Datatype handle))
TIER_MPI_OWN(MPI_Datatype, Type_f2c, (MPI_Fint number))
TIER_MPI_OWN(MPI_Fint, Win_c2f, (MPI_Win handle))
TIER_MPI_OWN(MPI_Win, Win_f2c, (MPI_Fint number))
TIER_MPI_OWN(int, Status_c2f, (const MPI_Status *status, MPI_Fint *numbers))
TIER_MPI_OWN(int, Status_f2c, (const MPI_Fint *numbers, MPI_Status *status))
