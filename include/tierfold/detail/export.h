/* Marks the symbols that the libraries export. Everything else is hidden. */
#ifndef TIERFOLD_DETAIL_EXPORT_H
#define TIERFOLD_DETAIL_EXPORT_H

#define TIER_API __attribute__((visibility("default")))

#endif
