"""The thorough search of split-merge k-means: a genetic algorithm on islands.

A child pools the centres of two parents and some rows of costly clusters, merges the pool down to k
by Ward's criterion, and descends by Hartigan's transfers. It so takes the better parent's centres
in each region, and moves some from where they do little to where they do more.

A small population settles soon, but not always in the same place. So one *island* after another
starts afresh and settles, and its best members then breed with the *elite* of all earlier islands.
"""

from functools import reduce

import numpy as np

from clusterbench.algorithms.starts import kmeans_plus_plus
from clusterbench.kernels.kmeans.cheapest_merges import merge_cheapest
from clusterbench.kernels.kmeans.descent import SETTLED, Table, descend, new_table, regroup
from clusterbench.kernels.kmeans.lloyd import KMeansResult
from clusterbench.kernels.kmeans.split_merge import draw_members

# An island starts with so many solutions, and so many of its best join the elite.
FOUNDERS, MIGRANTS = 4, 2
# A population has settled after this many children a member without progress.
PATIENCE = 3
# As shares of the cost: the least gain that counts as progress, and one that rounding can feign.
PROGRESS, ROUNDING = 1e-4, 1e-9
# The search ends once so many islands have reached the best cost by themselves.
CONFIRMATIONS = 4
# Or after so many solutions: as many as `WORK` over rows × k × features, within these limits.
FEWEST_SOLUTIONS, MOST_SOLUTIONS, WORK = 16, 400, 2**37

Population = list[KMeansResult]  # The cheapest first.


def genetic_search(
    points: np.ndarray, weights: np.ndarray | None, start: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, int]:
    """The cheapest centres found, and how many solutions were tried. `start` founds the elite."""
    budget = min(max(WORK // (len(points) * start.size), FEWEST_SOLUTIONS), MOST_SOLUTIONS)
    breeder = _Breeder(new_table(points, weights), len(start), budget, rng)
    elite = breeder.evolve([descend(breeder.table, start)])
    reached: list[float] = []
    while breeder.tried < budget:
        island = breeder.evolve([breeder.founder() for _ in range(FOUNDERS)])
        elite = breeder.evolve(elite + island[:MIGRANTS])
        reached.append(island[0].cost)
        if sum(cost <= (1 + PROGRESS) * elite[0].cost for cost in reached) >= CONFIRMATIONS:
            break
    return elite[0].centres, breeder.tried


class _Breeder:
    def __init__(self, table: Table, k: int, budget: int, rng: np.random.Generator) -> None:
        self.table, self.k, self.budget, self.rng = table, k, budget, rng
        self.tried = 0

    def founder(self) -> KMeansResult:
        starts = kmeans_plus_plus(self.table.points, self.table.weights, self.k, 2, self.rng)
        return self._solution(np.concatenate(starts), np.inf)

    def evolve(self, members: Population) -> Population:
        """Let children replace the costliest members, until the population has settled."""
        population: Population = reduce(_admit, members, [])
        idle = 0
        while self.tried < self.budget and idle < PATIENCE * len(population):
            best = population[0].cost
            one, other = (population[int(at)] for at in self.rng.random(2) * len(population))
            pool = np.concatenate([one.centres, other.centres, self._splits(one)])
            child = self._solution(pool, population[-1].cost)
            population = _admit(population, child)[: len(members)]
            idle = 0 if child.cost < (1 - PROGRESS) * best else idle + 1
        return population

    def _splits(self, parent: KMeansResult) -> np.ndarray:
        """A row from each of 1 to k clusters. Both clusters and rows are drawn by their costs."""
        points, rng = self.table.points, self.rng
        costs, rows = draw_members(points, self.table.weights, parent, rng.random(self.k))
        # A cluster that costs nothing comes last, and its −1 is as good a row as any.
        drawn = np.argsort(-costs / rng.exponential(size=self.k), kind="stable")
        return points[rows[drawn[: 1 + int(self.k * rng.random())]]]

    def _solution(self, pool: np.ndarray, to_beat: float) -> KMeansResult:
        self.tried += 1
        _, means, masses = regroup(self.table, pool)
        # `merge_down` does the same job in rounds. That is 15 times as fast on thousands of wide
        # centres, as the fast search needs, but up to 10 times as slow on a pool of some tens.
        return descend(self.table, merge_cheapest(means, masses, self.k), to_beat)


def _admit(population: Population, newcomer: KMeansResult) -> Population:
    """Solutions of about one cost count as clones, and only the cheapest of them stays.

    Otherwise they would crowd out the rest. Rounding alone replaces none, so that the search takes
    the same course in any units.
    """
    others = []
    for member in population:
        if abs(member.cost - newcomer.cost) > SETTLED * member.cost:
            others.append(member)
        elif newcomer.cost >= (1 - ROUNDING) * member.cost:
            return population
    return sorted([*others, newcomer], key=lambda member: member.cost)
