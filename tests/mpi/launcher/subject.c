/* Plays the scene that the first argument names. */
#include "subject.h"

int rank, size, argument_count;
char **arguments;

static struct {
  const char *name;
  void (*play)(void);
} scenes[32];
static int scene_count;

void add_scene(const char *name, void (*play)(void)) {
  scenes[scene_count].name = name;
  scenes[scene_count++].play = play;
}

SCENE(hello) { printf("%d of %d\n", rank, size); }

int main(int argc, char **argv) {
  if (argc < 2) return 64;
  if (strcmp(argv[1], "no_mpi") == 0) return puts("plain") < 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  argument_count = argc - 1;
  arguments = argv + 1;
  for (int i = 0; i < scene_count; i++)
    if (strcmp(scenes[i].name, argv[1]) == 0) scenes[i].play();
  return MPI_Finalize();
}
