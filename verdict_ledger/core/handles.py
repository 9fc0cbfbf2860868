"""How the names in one transaction are spelt, the actor's among them."""

from collections.abc import Collection
from contextlib import suppress

from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.handles import Handles, spelling_among
from verdict_ledger.domain.text import clean_handle
from verdict_ledger.projections.engine.handles import first_spellings
from verdict_ledger.projections.engine.store import Store


class Spellings:
    def __init__(self, actor: str, handles: Handles, store: Store) -> None:
        self.actor = self._as_given = actor
        self._handles, self._store = handles, store
        self._looked_up: set[str] = set()

    def look_up(self, names: Collection[str]) -> None:
        """Read first spellings beforehand, since nothing can be read while events are sent."""
        wanted = {self._as_given}
        for name in names:
            # A name that is not valid is refused later, with its own command.
            with suppress(InvalidInput):
                wanted.add(clean_handle(name))
        self._handles.first |= first_spellings(self._store, wanted - self._looked_up)
        if not self._looked_up:
            self.actor = self._handles.spelt(self._as_given)
        self._looked_up |= wanted

    def spelt(self, name: str, among: Collection[str] = ()) -> str:
        """A handle as it is spelt among these names, or else as the ledger first spelt it."""
        self.look_up([name])
        return spelling_among(name, among) or self._handles.spelt(name)

    def act_as_one_of(self, names: Collection[str]) -> str:
        """From now on, spell the actor as these names do. Return that spelling."""
        self.actor = self.spelt(self._as_given, names)
        return self.actor
