"""A change log's rules, one row at a time: which rows stand, and the deliveries that they give."""

from collections import defaultdict

from tests.functional.snapshots.model import key_of

TRUNCATE, ROW, DELETE = range(3)
"""Their order, where nothing else tells."""


class Log:
    """A state maps each slot to a list of its one row, which may have a `clock` or be `undone`."""

    def __init__(self, settings):
        self.settings = settings
        carried = settings.get("carry_forward", ())
        self.carried = ["v", "s", "o", "phone"] if carried == "all" else carried

    def kind(self, row):
        if "truncated_when" in self.settings and row["s"] == 9:
            return TRUNCATE
        return DELETE if "deleted_when" in self.settings and row["v"] == "gone" else ROW

    def order(self, row):
        if "sequence_by" in self.settings:
            return row["lsn"], row["u"], self.kind(row)
        return row["u"], row["lsn"] if "order_by" in self.settings else 0, self.kind(row)

    def slot(self, row, kind=None):
        """A row that differs replaces the one in its slot."""
        kind = self.kind(row) if kind is None else kind
        place = self.order(row)[: 1 if "sequence_by" in self.settings else 2]
        return kind != TRUNCATE and key_of(row), place, kind

    def load(self, known, news, clock):
        """The state after a run whose `news` are in new slots, or differ from what those hold."""
        state = dict(known)
        for row in news:
            delete = self.slot(row, DELETE)
            if self.kind(row) == ROW and delete in known:
                state[delete] = [{**old, "undone": True} for old in known[delete]]
        state |= {self.slot(row): [row] for row in news}
        for ties in self.ties(state).values():
            for tie in ties.values():
                earlier = [
                    row
                    for row in tie
                    if row not in news or (self.kind(row) == ROW and self.slot(row) in known)
                ]
                if earlier and (self.kind(earlier[-1]) == ROW or "clock" in earlier[-1]):
                    deletes = [row for row in self.after_last_row(tie) if row in news]
                    state |= {self.slot(row): [{**row, "clock": clock}] for row in deletes}
        return state

    def after_last_row(self, tie):
        rows = [place for place, row in enumerate(tie) if self.kind(row) == ROW]
        return tie[rows[-1] + 1 :] if rows else []

    def ties(self, state):
        """By key and the time at which they count, the rows in order. A key has every truncate."""
        rows = [row for held in state.values() for row in held if "undone" not in row]
        truncates = [{**row, "is_copy": True} for row in rows if self.kind(row) == TRUNCATE]
        by_key = defaultdict(list)
        for row in rows:
            by_key[key_of(row)] += [row] * (self.kind(row) != TRUNCATE)
        ties = {key: defaultdict(list) for key in by_key}
        for key, own in by_key.items():
            for row in sorted(own + truncates, key=self.order):
                ties[key][max([row["u"], *ties[key]])].append(row)
        return ties

    def deliveries(self, state):
        """By time and key, a list of the row that stands there, with all its values."""
        deliveries = {}
        for key, ties in self.ties(state).items():
            last, was_live = {}, False
            for time, later in zip(ties, [*ties, None][1:], strict=True):
                for row in ties[time]:
                    if self.kind(row) == ROW:
                        live = last = row | {n: last.get(n) for n in self.carried if row[n] is None}
                    else:
                        last = {}
                after = self.after_last_row(ties[time])
                clocks = [row["clock"] for row in after if "clock" in row]
                is_deferred = clocks and all(self.kind(row) == DELETE for row in after)
                gone = {**row, "a": key[0], "b": key[1], "v": "gone", "u": time}
                if last or is_deferred:
                    deliveries[time, key] = [{**live, "u": time}]
                elif was_live or any(self.kind(row) != TRUNCATE for row in ties[time]):
                    deliveries[time, key] = [gone]
                if is_deferred and not (later and later <= min(clocks)):
                    deliveries[min(clocks), key] = [{**gone, "u": min(clocks)}]
                was_live = bool(last or is_deferred)
        return deliveries
