// CUB's warp and block collectives, which are tierfold's, and plain loads and stores of a block's tile.
#ifndef TIER_CUDA_CUB_CUH
#define TIER_CUDA_CUB_CUH

#include <tierfold/collectives.hpp>

#include "../cuda_runtime.h"

#define CUB_VERSION 200800
#define CUB_PTX_WARP_THREADS 32

namespace cub {
using namespace tierfold;

// All but the striped ones give a thread consecutive items.
enum BlockLoadAlgorithm {
  BLOCK_LOAD_DIRECT,
  BLOCK_LOAD_STRIPED,
  BLOCK_LOAD_VECTORIZE,
  BLOCK_LOAD_TRANSPOSE,
  BLOCK_LOAD_WARP_TRANSPOSE,
  BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED
};
enum BlockStoreAlgorithm {
  BLOCK_STORE_DIRECT,
  BLOCK_STORE_STRIPED,
  BLOCK_STORE_VECTORIZE,
  BLOCK_STORE_TRANSPOSE,
  BLOCK_STORE_WARP_TRANSPOSE,
  BLOCK_STORE_WARP_TRANSPOSE_TIMESLICED
};

template <int THREADS, int COUNT, bool STRIPED> struct BlockTile {
  struct TempStorage {};
  BlockTile() = default;
  BlockTile(TempStorage &) {}

  static int place(int item) {
    return STRIPED ? item * THREADS + tier_thread_rank() : tier_thread_rank() * COUNT + item;
  }
};

template <class T, int X, int COUNT, BlockLoadAlgorithm ALGORITHM = BLOCK_LOAD_DIRECT, int Y = 1, int Z = 1>
struct BlockLoad : BlockTile<X * Y * Z, COUNT, ALGORITHM == BLOCK_LOAD_STRIPED> {
  using BlockLoad::BlockTile::BlockTile;

  template <class In> TIER_CUDA_INLINE void Load(In tile, T (&items)[COUNT], int valid = INT_MAX) {
    for (int i = 0; i < COUNT; i++)
      if (this->place(i) < valid) items[i] = tile[this->place(i)];
  }
  template <class In, class Absent> TIER_CUDA_INLINE void Load(In tile, T (&items)[COUNT], int valid, Absent absent) {
    for (T &item : items) item = absent;
    Load(tile, items, valid);
  }
};

template <class T, int X, int COUNT, BlockStoreAlgorithm ALGORITHM = BLOCK_STORE_DIRECT, int Y = 1, int Z = 1>
struct BlockStore : BlockTile<X * Y * Z, COUNT, ALGORITHM == BLOCK_STORE_STRIPED> {
  using BlockStore::BlockTile::BlockTile;

  template <class Out> TIER_CUDA_INLINE void Store(Out tile, const T (&items)[COUNT], int valid = INT_MAX) {
    for (int i = 0; i < COUNT; i++)
      if (this->place(i) < valid) tile[this->place(i)] = items[i];
  }
};

} // namespace cub

#endif
