"""A k-means solution that is improved by local moves.

The invariant is in `local_state`, the move in `local_move`, and its verdict in `local_ranking`.
"""

import numpy as np

from clusterbench.kernels.jit import helper, jit
from clusterbench.kernels.lloyd import Clustering, lloyd
from clusterbench.kernels.lloyd_state import Run, pass_steps
from clusterbench.kernels.local_move import (
    absorb,
    end_absorbing,
    end_fixing,
    end_settling,
    fix_own_centres,
    list_affected,
    settle,
    start_move,
)
from clusterbench.kernels.local_ranking import (
    bound,
    judge,
    keep,
    rank_affected,
    refresh,
    take_stock,
)
from clusterbench.kernels.local_state import ROLE, SLOT, STAGE, TOTAL, Local, new_local
from clusterbench.kernels.rounds import Team, claim, end_round, was_last
from clusterbench.kernels.sums import cost_about


class Solution(Team):
    """Goes on from a finished run of Lloyd's algorithm, inside a `with` block.

    `centres`, `labels` and `survey` are views, which each kept move brings up to date.
    """

    def __init__(self, run: Run) -> None:
        self._local = local = new_local(run)
        (k, features), chunks = local.centres.shape, len(local.counts)
        steps = pass_steps(len(local.points), k, features)
        super().__init__(_take_turns, local, chunks, steps // chunks)
        self.centres, self.labels, self.survey = local.centres, local.nearest.first, local.survey

    def refresh(self) -> None:
        """Rank the centres for each point that a kept move passed over; at first, for them all."""
        self._go_on(STAGE.refreshing)

    def p_k_means(self, split: int, removed: int, target: int, only_if_cheaper: bool) -> bool:
        """Put the removed centre on the target row, and update around it. False if undone."""
        move = split, removed, target, only_if_cheaper
        self._local.progress[SLOT.split : SLOT.undoing + 1] = move
        end = self._go_on(STAGE.starting)
        if end == STAGE.stuck:
            self._settle_with_care(split, removed, target)
            end = self._go_on(STAGE.ranking)
        return end == STAGE.kept

    def clustering(self) -> Clustering:
        """The one look at points that no move affected: label them all as `predict` would."""
        local = self._local
        self.refresh()
        if not local.sizes[TOTAL, : len(self.centres)].all():
            return lloyd(local.points, self.centres, weights=local.weights, max_iter=0)
        self._go_on(STAGE.costing)
        return Clustering(self.labels, self.centres, 0, float(local.after.sum()))

    def _go_on(self, stage: int) -> int:
        self._local.progress[SLOT.stage] = stage
        self.run()
        return int(self._local.progress[SLOT.stage])

    def _settle_with_care(self, split: int, removed: int, target: int) -> None:
        """Step 8 again, by `lloyd` itself."""
        local = self._local
        rows = (local.nearest.first == split) | (local.nearest.second == split)
        weights = local.weights[rows] if len(local.weights) else None
        local.trial[split], local.trial[removed] = local.centres[split], local.points[target]
        pair = local.roles & ROLE.pair != 0
        settled = lloyd(local.points[rows], local.trial, weights=weights, moving=pair)
        local.trial[:] = settled.centres


@jit
def _take_turns(local: Local, board: np.ndarray, seat: int, turns: int) -> bool:
    spare = np.empty(local.rows.shape[1], np.uint32)
    for _ in range(turns):
        chunk = claim(board, seat)
        if chunk < 0:
            return False
        _work(local, chunk, spare)
        if was_last(board):
            local.progress[SLOT.stage] = stage = _end_stage(local)
            end_round(board, stage < STAGE.kept)
    return True


@helper
def _work(local: Local, chunk: int, spare: np.ndarray) -> None:
    stage = local.progress[SLOT.stage]
    if stage == STAGE.absorbing:
        list_affected(local, chunk, spare)
        absorb(local, chunk)
    elif stage == STAGE.fixing:
        fix_own_centres(local, chunk)
    elif stage == STAGE.settling:
        settle(local, chunk)
    elif stage == STAGE.bounding:
        bound(local, chunk)
    elif stage == STAGE.ranking:
        rank_affected(local, chunk)
    elif stage == STAGE.keeping:
        keep(local, chunk)
    elif stage == STAGE.refreshing:
        refresh(local, chunk)
    elif stage == STAGE.costing:
        labels, chunks = local.nearest.first, len(local.counts)
        start, stop = len(labels) * chunk // chunks, len(labels) * (chunk + 1) // chunks
        cost = cost_about(local.trial, local.points, local.weights, labels, start, stop)
        local.after[chunk] = cost


@helper
def _end_stage(local: Local) -> int:
    """What one thread does once all the chunks are done. Gives the next stage."""
    stage = local.progress[SLOT.stage]
    if stage == STAGE.starting:
        return start_move(local)
    if stage == STAGE.absorbing:
        return end_absorbing(local)
    if stage == STAGE.fixing:
        return end_fixing(local)
    if stage == STAGE.settling:
        return end_settling(local)
    if stage in (STAGE.bounding, STAGE.ranking):
        return judge(local)
    return STAGE.kept if stage == STAGE.costing else take_stock(local)
