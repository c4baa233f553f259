"""Which actions may begin, worked out from what the owner did and from nothing that the edge says."""

from may_schema.actions import VETO_MINUTES


class Consent:
    """Each action goes by the body of its mail."""

    def __init__(self):
        self.unused = set()
        self._countdowns = {}
        self._attempts = {}

    def proposed(self, name, tier, now, *, untrusted):
        if tier == "auto" and not untrusted:
            self.unused.add(name)
        elif tier == "notify":
            self._countdowns[name] = now + VETO_MINUTES * 60

    def answered(self, shown, ticked):
        self.held(shown)
        self.unused.update(ticked)

    def held(self, names):
        for name in names:
            self._countdowns.pop(name, None)

    def time_passed(self, now):
        unvetoed = [name for name, end in self._countdowns.items() if end <= now]
        self.answered(unvetoed, unvetoed)

    def withdrawn(self):
        self.unused.clear()
        self._countdowns.clear()

    def began(self, name, fence):
        """One claim may ask again, since the first answer may have been lost."""
        if self._attempts.get(name) != fence:
            assert name in self.unused, f"{name} began {'twice' if name in self._attempts else 'unasked'}"
            self.unused.remove(name)
            self._attempts[name] = fence
