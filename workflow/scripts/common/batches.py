"""Group grid cells into jobs, since each job spends a second or two on its imports."""

from collections.abc import Callable, Iterable


def create_batches[Cell](
    cells: Iterable[Cell], cost: Callable[[Cell], float], max_cost: float
) -> dict[str, list[Cell]]:
    """Split `cells`, in order, into named batches. Each ends once its cost reaches `max_cost`."""
    batches: list[list[Cell]] = [[]]
    batch_cost = 0.0
    for cell in cells:
        if batch_cost >= max_cost:
            batches.append([])
            batch_cost = 0
        batches[-1].append(cell)
        batch_cost += cost(cell)
    return {f"batch{index}": batch for index, batch in enumerate(batches)}
