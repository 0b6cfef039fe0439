"""Snapshot isolation as Fabric has it: conflicts are per table, and the first to commit wins."""

from collections import Counter

import duckdb

from .catalog import Catalog, Entry, Key, schema_key
from .errors import name_taken, update_conflict
from .store import Store
from .translate.values import quote


class Transaction:
    """One DuckDB transaction, with the catalog as it stood when that began."""

    def __init__(self, store: Store, duck: duckdb.DuckDBPyConnection, temporary: Catalog) -> None:
        self.store, self.duck = store, duck
        with store.lock:
            # DuckDB takes its snapshot at the first read, not at BEGIN.
            duck.execute("BEGIN; SELECT version FROM fabricscd_format").fetchall()
            self.start = store.commits
            self.snapshot = self.catalog = store.catalog
        self.temporary = dict(temporary)
        self.changed: set[Key] = set()
        self.inserted: set[int] = set()
        self.updated: dict[int, Entry] = {}
        self.copied: set[int] = set()
        self.has_written = False

    def put(self, entry: Entry) -> None:
        """Add an entry, or replace the one of the same name."""
        self.has_written = True
        if entry.temporary:
            self.temporary[entry.key] = entry
            return
        if previous := self.catalog.get(entry.key):
            self.remove(previous)
        self._writable_catalog(entry.key)[entry.key] = entry
        self.duck.execute(f"INSERT INTO fabricscd_catalog VALUES {entry.row}")

    def remove(self, entry: Entry) -> None:
        self.has_written = True
        if entry.temporary:
            del self.temporary[entry.key]
            return
        del self._writable_catalog(entry.key)[entry.key]
        self.duck.execute(
            f"DELETE FROM fabricscd_catalog WHERE id = {entry.id} "
            f"AND database_name = {quote(entry.database)}"
        )

    def _writable_catalog(self, key: Key) -> Catalog:
        if not self.changed:
            self.catalog = dict(self.snapshot)
        self.changed.add(key)
        return self.catalog

    def will_insert(self, table: Entry) -> None:
        self.has_written = True
        self.inserted.add(table.id)

    def will_drop(self, table: Entry) -> None:
        self._claim(table)

    def _claim(self, table: Entry) -> bool:
        """Join the table's updaters. True if it is a first claim, and another is still open."""
        self.has_written = True
        if table.temporary or table.id in self.updated:
            return False
        with self.store.lock:
            if self.store.last_update.get(table.id, 0) > self.start:
                raise update_conflict(table.name)
            self.store.updaters[table.storage] += 1
            self.updated[table.id] = table
            return self.store.updaters[table.storage] > 1

    def will_update(self, table: Entry) -> Entry:
        """Note an UPDATE, DELETE, MERGE, TRUNCATE or ALTER, and return the table to write to."""
        if not self._claim(table):
            return table
        # DuckDB would fail the second writer of a row at once, but either may yet commit first.
        copy = table.having(storage=next(self.store.ids))
        self.duck.execute(f"CREATE TABLE {copy.storage} AS FROM {table.storage}")
        self.copied.add(table.id)
        self.put(copy)
        return copy

    def commit(self) -> None:
        store = self.store
        with store.lock:
            self._require_no_conflict()
            for table_id in self.copied:
                self.duck.execute(f"DROP TABLE {self.updated[table_id].storage}")
            self.duck.execute("COMMIT")
            store.commits += 1
            store.last_update.update(dict.fromkeys(self.updated, store.commits))
            store.last_insert.update(dict.fromkeys(self.inserted, store.commits))
            if self.changed:
                store.catalog = self._merged()
            self._stand_down()

    def rollback(self) -> None:
        try:
            self.duck.execute("ROLLBACK")
        except duckdb.TransactionException:
            pass  # A COMMIT that fails has already ended the transaction.
        finally:
            self._stand_down()

    def _stand_down(self) -> None:
        with self.store.lock:
            self.store.updaters -= Counter(table.storage for table in self.updated.values())
        self.updated = {}

    def _merged(self) -> Catalog:
        merged = dict(self.store.catalog)
        for key in self.changed:
            if key in self.catalog:
                merged[key] = self.catalog[key]
            else:
                merged.pop(key, None)
        return merged

    def _require_no_conflict(self) -> None:
        store = self.store
        for table in self.updated.values():
            # A copy lacks the rows that others inserted after it was made.
            missed = table.id in self.copied and store.last_insert.get(table.id, 0) > self.start
            if missed or store.last_update.get(table.id, 0) > self.start:
                raise update_conflict(table.name)
        if store.catalog is self.snapshot:
            return
        for key in self.changed:
            before = self.snapshot.get(key)
            if store.catalog.get(key) is not before:
                raise update_conflict(key.name) if before else name_taken(key.name)
        merged = self._merged()
        for key in self.changed:
            schema = schema_key(key.database, key.schema)
            if key in merged and schema in self.catalog and schema not in merged:
                raise update_conflict(key.name)
            if key.namespace == "schema" and key not in merged:
                for other in merged:
                    if other[:3] == ("object", key.database, key.name):
                        raise update_conflict(other.name)
