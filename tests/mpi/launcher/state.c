/* Scenes in which each rank uses state that a process has to itself, and prints what it then sees. */
#include "subject.h"

#include <getopt.h>
#include <pthread.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <threads.h>

static int initialized = 100, zeroed;
static _Thread_local int local = 7, *local_pointer = &initialized;

SCENE(globals) {
  initialized += rank;
  zeroed += rank;
  local += rank;
  meet();
  printf("%d: %d %d %d %d\n", rank, initialized, zeroed, local, *local_pointer);
}

static int report_thread(void *unused) {
  (void)unused;
  int seen = -1;
  MPI_Comm_rank(MPI_COMM_WORLD, &seen);
  printf("%d: %d %d %d\n", rank, seen, local, *local_pointer);
  return 5;
}

static void *start_inner_thread(void *unused) {
  thrd_t inner;
  int result = 0;
  if (thrd_create(&inner, report_thread, NULL) != thrd_success || thrd_join(inner, &result) || result != 5) abort();
  return unused;
}

static void *start_thread(void *unused) {
  report_thread(NULL);
  return unused;
}

SCENE(threads) {
  pthread_t thread;
  initialized += rank;
  local = -1;
  pthread_create(&thread, NULL, argument_count > 1 ? start_inner_thread : start_thread, NULL);
  pthread_join(thread, NULL);
}

SCENE(options) {
  static const struct option longs[] = {{"name", required_argument, NULL, 'n'}, {0}};
  opterr = rank == 1;
  printf("%d:", rank);
  for (int option; (option = getopt_long(argument_count, arguments, "ab:", longs, NULL)) != -1;) {
    meet();
    printf(" %c=%s", option == '?' ? optopt : option, optarg ? optarg : "");
  }
  arguments[optind][0] = (char)('0' + rank);
  meet();
  printf(" %s\n", arguments[optind]);
}

SCENE(sequences) {
  char text[32];
  snprintf(text, sizeof text, "%d,%d", rank, 10 * rank);
  printf("%d: %s", rank, strtok(text, ","));
  meet();
  printf(" %s %d", strtok(NULL, ","), rand());
  srand(5);
  srand48(5);
  meet();
  printf(" %d %ld\n", rand(), lrand48());
}

static int descend(size_t bytes) {
  volatile char frame[4096];
  frame[0] = 1;
  return bytes < sizeof frame ? 0 : descend(bytes - sizeof frame) + frame[0];
}

SCENE(stack) {
  if (rank == size - 1) printf("%d\n", descend(strtoul(arguments[1], NULL, 10)));
}

SCENE(lines) {
  setvbuf(stdout, NULL, rank % 2 ? _IONBF : _IOFBF, BUFSIZ);
  for (int line = 0; line < 20; line++) {
    for (FILE *stream = stdout; stream; stream = stream == stdout ? stderr : NULL) {
      fprintf(stream, "%d", rank);
      if (rank > 0) fflush(stream);
      meet();
      fputc(':', stream);
      fprintf(stream, "%0*d\n", line == 7 ? 70000 : 2, line);
    }
  }
}

SCENE(unfinished) { printf("[%d]", rank); }

SCENE(redirect) {
  if (rank == 0) fclose(stdout);
  if (rank == 1 && !freopen(arguments[1], "w", stdout)) abort();
  meet();
  printf("%d to %d\n", rank, fileno(stderr));
}

SCENE(input) {
  char word[16] = "-", line[16] = "-\n";
  if (rank == 0) meet(); /* the others try first */
  if (scanf("%15s ", word) == 1 && !fgets(line, sizeof line, stdin)) abort();
  int last = getchar();
  if (rank != 0) meet();
  printf("%d: %s %d %s", rank, word, last, line);
}

SCENE(prompt) {
  if (rank != 0) return;
  printf("name? ");
  fflush(stdout);
  printf("%c\n", getchar());
}

SCENE(children) {
  int status = 0;
  pid_t child = fork();
  if (child == 0) exit(9);
  waitpid(child, &status, 0);
  printf("%d: %d %s\n", rank, WEXITSTATUS(status),
         getenv("TIERFOLD_MPI_RANKS") || getenv("LD_BIND_NOW") ? "inherited" : "clean");
}

static void *write_result(void *unused) {
  FILE *file = fopen("result.txt", "w");
  if (!file || fprintf(file, "%d", rank) < 0 || fclose(file) != 0) abort();
  return unused;
}

/* The file is written by a thread, and the folder is read by a child. */
SCENE(folders) {
  char name[16];
  pthread_t thread;
  snprintf(name, sizeof name, "%d", rank);
  if (mkdir(name, 0777) != 0 || chdir(name) != 0) abort();
  meet();
  pthread_create(&thread, NULL, write_result, NULL);
  pthread_join(thread, NULL);
  if (system("cat result.txt >copy.txt") != 0) abort(); /* NOLINT(cert-env33-c) */
}

SCENE(helper) {
  if (rank == 0 && system(arguments[1]) != 0) abort(); /* NOLINT(cert-env33-c) */
}

SCENE(application) {
  int *number = NULL, found = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, &number, &found);
  printf("%d of %d in %d\n", rank, size, found ? *number : -1);
}
