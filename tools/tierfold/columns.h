/* Chooses the columns of a table: those that the request names, or else each that holds numbers. */
#ifndef TIERFOLD_COMMAND_COLUMNS_H
#define TIERFOLD_COMMAND_COLUMNS_H

#include "layout.h"

enum { NO_COLUMN = -1 };

typedef struct columns {
  int64_t width;
  char **names; /* of all `width` columns; one without a name has its number from 1 */
  int64_t key;  /* the column of --by, or NO_COLUMN */
  int64_t count, *chosen;
  char **chosen_names;
  int64_t empty_count, *empty; /* left out only because the sample has nothing in them */
} columns;

/* Ends the run if a name is unknown, or no column holds numbers. */
columns columns_choose(const layout *found, const input *in, const request *asked);
void columns_free(columns *picked);

#endif
