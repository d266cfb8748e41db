/* Finds and checks the blocks of a collective's buffer. */
#include "endpoints/collectives/blocks.h"

ep_buffer ep_block(const ep_blocks *blocks, int index) {
  if (ep_blocks_follow(blocks)) return ep_block_range(blocks, index, 1);
  if (blocks->counts[index] == 0) return ep_bytes(NULL, 0);
  ep_type *type = blocks->type;
  if (blocks->types) (void)ep_type_find(blocks->types[index], &type);
  int64_t offset = blocks->displacements[index] * (blocks->types ? 1 : type->extent);
  return ep_items(ep_offset(blocks->base, offset), blocks->counts[index], type);
}

ep_blocks ep_packed_like(ep_plan *plan, const ep_blocks *blocks, int count) {
  int64_t *starts = (int64_t *)(void *)ep_scratch(plan, (count + 1L) * (int64_t)sizeof *starts);
  if (!starts) return (ep_blocks){0};
  starts[0] = 0;
  for (int i = 0; i < count; i++) starts[i + 1] = starts[i] + ep_block(blocks, i).size;
  return (ep_blocks){.base = ep_scratch(plan, starts[count]), .starts = starts};
}

int ep_check_blocks(const ep_plan *plan, ep_layout layout, ep_blocks *blocks) {
  int size = plan->comm->peers->size;
  *blocks = (ep_blocks){.base = (char *)layout.base,
                        .each = layout.count,
                        .counts = layout.counts,
                        .displacements = layout.displacements,
                        .types = layout.types};
  if (layout.form == EP_EVEN)
    return ep_check_items(layout.base, layout.count < 0 ? layout.count : (int64_t)layout.count * size, layout.type,
                          &blocks->type);
  if (!layout.counts || !layout.displacements || (layout.form == EP_TYPED && !layout.types))
    return EP_FAIL(ARG, "an array of counts, displacements or types is NULL");
  for (int i = 0; i < size; i++) {
    if (layout.form == EP_TYPED && layout.counts[i] == 0) continue; /* programs leave its type null */
    /* From TIER_EP_BOTTOM, a displacement in bytes may be the address. */
    const void *base = layout.base || !layout.types ? layout.base : ep_offset(NULL, layout.displacements[i]);
    EP_TRY(ep_check_items(base, layout.counts[i], layout.types ? layout.types[i] : layout.type, &blocks->type));
  }
  return TIER_EP_SUCCESS;
}

int ep_check_root(const ep_plan *plan, int root, ep_role *role) {
  bool inter = ep_is_inter(plan->comm), named = root >= 0 && root < plan->comm->peers->size;
  if (!named && !(inter && (root == TIER_EP_ROOT || root == TIER_EP_PROC_NULL)))
    return EP_FAIL(ROOT, "the root %d is not in 0 to %d", root, plan->comm->peers->size - 1);
  *role = (ep_role){.root = inter ? root == TIER_EP_ROOT : root == plan->rank, .member = named};
  return TIER_EP_SUCCESS;
}
