"""`Ledger`'s methods that share out the work of rating."""

from verdict_ledger.core.service import Service
from verdict_ledger.projections.cards.tasks import Task, Workload, draw, read_workload, task_of


class Sharing(Service):
    def task(self, item: str, *, rubric: str | None = None) -> Task:
        """An item as whoever is acting may see it before rating: nothing that others have said."""
        with self._session.reading() as now:
            return task_of(now.item(item, rubric), self.by, now.catalogue())

    def next_task(self, *, rubric: str | None = None, after: str | None = None) -> Task | None:
        """An item that they have not finished, drawn by their name and the item `after`."""
        with self._session.reading() as now:
            now.check_rubric(rubric)
            drawn = now.items(draw(now.store, self.by, rubric, after))
            return next((task_of(item, self.by, now.catalogue()) for item in drawn), None)

    def workload(self) -> list[Workload]:
        """Under each rubric, how many items whoever is acting has rated."""
        with self._session.reading() as now:
            return read_workload(now.store, self.by)
