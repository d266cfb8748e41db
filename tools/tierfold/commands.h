/* The verbs. Each gets the arguments from its own name on, and returns the exit status. */
#ifndef TIERFOLD_COMMAND_COMMANDS_H
#define TIERFOLD_COMMAND_COMMANDS_H

int fold_command(int argc, char **argv); /* reduce and scan */
int info_command(int argc, char **argv);
int trace_command(int argc, char **argv);

#endif
