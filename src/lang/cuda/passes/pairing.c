/* Where masking is not what the hardware does. There, threads that wait at different barriers meet,
 * and threads that go round a barrier finish before it opens; here, one way is taken after the
 * other. CUDA leaves both undefined, but programs that plainly count on them are refused. */
#include "lang/cuda/passes/passes.h"

_Noreturn static void refuse_pairing(cu_compiler *c, const cu_node *node) {
  cu_refuse(c, node->at, "a branch whose two sides wait for each other at different barriers");
}

static bool parts_by_index(const cu_node *node) {
  return node->kind != CU_LOOP && node->variance >= CU_BY_WARP;
}

void dlg_cu_check_branch(cu_compiler *c, const cu_node *branch, const cu_node *bypass,
                         unsigned later) {
  if (!parts_by_index(branch)) return;
  unsigned paired = CU_SYNCS_BLOCK | (branch->variance == CU_BY_LANE ? CU_SYNCS_WHOLE_WARP : 0);
  for (size_t i = 1; i <= 2; i++) {
    const cu_node *arm = branch->kids[i];
    bool leaves = arm->count && arm->kids[arm->count - 1]->kind == CU_RETURN;
    if (arm->syncs & (branch->kids[3 - i]->syncs | (leaves ? later : 0)) & paired)
      refuse_pairing(c, branch);
  }
  if (bypass && parts_by_index(bypass) && (branch->syncs & CU_SYNCS_BLOCK) &&
      !dlg_cu_are_alike(c, branch->kids[0], bypass->kids[0]))
    refuse_pairing(c, branch);
}

void dlg_cu_check_switch(cu_compiler *c, const cu_node *node) {
  const cu_node *body = node->kids[1];
  bool has_waited = false;
  bool has_left = false;
  for (size_t i = 0; i < body->count && parts_by_index(node); i++) {
    bool waits = body->kids[i]->syncs & CU_SYNCS_BLOCK;
    if (waits && has_left) refuse_pairing(c, node);
    has_waited |= waits;
    has_left |= has_waited && body->kids[i]->kind == CU_CASE;
  }
}

void dlg_cu_check_late_stores(cu_compiler *c, const cu_node *rest) {
  dlg_cu_spend(c, 1);
  cu_region *written =
      rest->kind == CU_ASSIGN || rest->kind == CU_POSTFIX ? rest->kids[0]->region : NULL;
  if (rest->kind == CU_CALL && dlg_starts_with(rest->function->name, "atomic") && rest->count)
    written = rest->kids[0]->target;
  if (written && dlg_cu_root(written)->space == CU_LOCAL)
    cu_refuse(c, rest->at,
              "a store to shared memory by threads that may have skipped the last barrier");
  for (size_t i = 0; i < rest->count; i++)
    dlg_cu_check_late_stores(c, rest->kids[i]);
}
