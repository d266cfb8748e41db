/* Turns a starting process into its ranks, before any constructor of the program has run. */
#include "../images/image.h"
#include "../launch.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* The stack of a rank where a process's is unlimited, and the gap below any, as the kernel leaves below a process's.
 * Both cost only addresses. */
enum { UNLIMITED_STACK = 1 << 30, STACK_GUARD = 1 << 20 };

typedef int main_function(int argc, char **argv, char **envp);

static rank first_rank = {.constructing = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
                          .variables = {&optind, &opterr, &optopt, &optarg, &stdin}};
_Thread_local rank *this_rank = &first_rank;
struct job job = {.count = 1};

static main_function *first_main;
static pthread_barrier_t all_loaded;

void give_up(const char *format, ...) {
  char text[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  dprintf(STDERR_FILENO, "tierfold-mpirun: %s\n", text);
  _exit(EXIT_FAILURE);
}

void *allocate(size_t bytes) {
  void *memory = calloc(1, bytes);
  if (!memory) give_up("out of memory");
  return memory;
}

static const char *find_variable(char **envp, const char *name) {
  size_t length = strlen(name);
  while (*envp && (strncmp(*envp, name, length) != 0 || (*envp)[length] != '=')) envp++;
  return *envp ? *envp + length + 1 : NULL;
}

/* The library is linked to be initialised first: the other libraries' data is then still as the loader left it, and
 * libstdc++ has not bound std::cout to stdout. That is also before libc has set `environ`. */
__attribute__((constructor)) static void read_request(int argc, char **argv, char **envp) {
  const char *count = find_variable(envp, RANKS_VARIABLE), *bind = find_variable(envp, BIND_VARIABLE);
  program_invocation_name = argv[0];
  first_rank.argv = argv;
  job.argument_count = argc;
  if (count) job.count = (int)strtol(count, NULL, 10);
  if (job.count < 1 || job.count > TIER_EP_MAX_ENDPOINTS)
    give_up(RANKS_VARIABLE " must be from 1 to %d", TIER_EP_MAX_ENDPOINTS);
  if (job.count > 1 && !(bind && *bind)) give_up(RANKS_VARIABLE " needs " BIND_VARIABLE "=1");
  if (job.count > 1) share_output();
  shared_by_request = find_variable(envp, SHARED_VARIABLE);
  adopt_libraries(_r_debug.r_map);
  survey_cores(find_variable(envp, "OMP_PROC_BIND"), find_variable(envp, "OMP_PLACES"));
  take_own_cores(0);
}

/* The programs that a rank starts are not ranks. */
static void hide_request(void) {
  const char *bind = getenv(BIND_VARIABLE);
  if (bind && strcmp(bind, BIND_VALUE) == 0) unsetenv(BIND_VARIABLE);
  unsetenv(RANKS_VARIABLE);
  unsetenv(SHARED_VARIABLE);
}

void enter_rank(rank *self) {
  this_rank = self;
  if (self->world == TIER_EP_COMM_NULL) return;
  tier_ep_attach(self->world);
  start_thread_locals();
}

static void end_without_status(void *unused) {
  (void)unused;
  end_rank(EXIT_SUCCESS);
}

static int run_main(int argc, char **argv, char **envp) {
  pthread_cleanup_push(end_without_status, NULL);
  end_rank(((main_function *)own_address(this_rank, (void *)first_main))(argc, argv, envp));
  pthread_cleanup_pop(false);
}

static void *run_further_rank(void *self) {
  separate_folder();
  pthread_barrier_wait(&all_loaded);
  enter_rank(self);
  add_signal_stack();
  take_own_cores(this_rank->index);
  construct_image(program);
  run_main(job.argument_count, this_rank->argv, environ);
  return NULL;
}

static char **copy_arguments(char **argv) {
  size_t pointers = (job.argument_count + 1) * sizeof *argv, bytes = pointers;
  for (int i = 0; i < job.argument_count; i++) bytes += strlen(argv[i]) + 1;
  char **copy = allocate(bytes), *text = (char *)copy + pointers;
  for (int i = 0; i < job.argument_count; i++) text = stpcpy(copy[i] = text, argv[i]) + 1;
  return copy;
}

static void make_ranks(char **argv) {
  tier_ep_comm *worlds = allocate(job.count * sizeof(tier_ep_comm));
  if (tier_ep_comm_create_endpoints(join_processes(), job.count, TIER_EP_INFO_NULL, worlds) != TIER_EP_SUCCESS)
    give_up("%s", tier_ep_last_error());
  tier_ep_comm_size(worlds[0], &job.world_size);
  rank **ranks = allocate(job.count * sizeof(rank *));
  for (int i = 0; i < job.count; i++) {
    ranks[i] = i == 0 ? &first_rank : allocate(sizeof(rank));
    ranks[i]->index = i;
    if (i > 0) ranks[i]->constructing = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    ranks[i]->world = worlds[i];
    ranks[i]->argv = i == 0 ? argv : copy_arguments(argv);
    tier_ep_comm_rank(worlds[i], &ranks[i]->number);
  }
  job.ranks = ranks;
  free(worlds);
  first_rank.random = (random_state){0}; /* the real MPI may have drawn from it */
}

/* They come out of a thread's stack. */
static size_t thread_local_bytes(void) {
  size_t bytes = 0;
  for (const library *it = program; it; it = it->next) {
    const ElfW(Phdr) *tls = find_segment(it, PT_TLS);
    bytes += tls ? tls->p_memsz : 0;
  }
  return bytes;
}

static void start_further_ranks(void) {
  struct rlimit files, stack;
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max; /* the ranks share one table */
  setrlimit(RLIMIT_NOFILE, &files);
  for (int i = 1; i < job.count; i++) {
    make_variables(job.ranks[i]);
    load_image(job.ranks[i], program);
  }

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  getrlimit(RLIMIT_STACK, &stack);
  size_t stack_size = stack.rlim_cur == RLIM_INFINITY ? UNLIMITED_STACK : stack.rlim_cur;
  pthread_attr_setstacksize(&attributes, stack_size + thread_local_bytes() + PTHREAD_STACK_MIN);
  pthread_attr_setguardsize(&attributes, STACK_GUARD);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_barrier_init(&all_loaded, NULL, job.count);
  for (int i = 1; i < job.count; i++) {
    pthread_t thread;
    int error = pthread_create(&thread, &attributes, run_further_rank, job.ranks[i]);
    if (error) give_up("cannot start a thread for each of %d ranks: %s", job.count, strerror(error));
  }
  pthread_attr_destroy(&attributes);
  fill_variables(); /* only now does libc's __libc_single_threaded have the value to copy */
  pthread_barrier_wait(&all_loaded);
}

REPLACES_LIBC int __libc_start_main(main_function *main, int argc, char **argv, void (*init)(void), void (*fini)(void),
                                    void (*loader_fini)(void), void *stack_end) {
  hide_request();
  job.pid = getpid();
  first_main = main;
  if (job.count > 1) watch_for_crashes();
  make_ranks(argv);
  if (job.world_size > 1) watch_for_the_end();
  if (job.count > 1) start_further_ranks();
  enter_rank(&first_rank);
  return LIBC(__libc_start_main)(job.world_size > 1 ? run_main : main, argc, argv, init, fini, loader_fini, stack_end);
}
