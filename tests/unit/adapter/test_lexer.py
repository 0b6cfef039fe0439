"""The lexer in Python and the one in Jinja must hide the same text."""

import random

from dbt_common.exceptions import CompilationError

from dbt.adapters.fabricscd.tsql.batch import STILL_OPEN, Batch, without_its_transaction
from dbt.adapters.fabricscd.tsql.lexer import mask
from fabricscd.sql import batches
from tests.unit.adapter.macros import query_macros

PIECES = ["'", "''", '"', "[", "]", "]]", "/*", "*/", "--", "\n", "\r", " ", "Go", "İ", "*", "/"]
NESTED = "/* a /* b */ it's\ngo\n; commit; delete t */"


def test_both_hide_the_same():
    scd, draw, compared = query_macros(), random.Random(1), 0
    for _ in range(1500):
        sql = "".join(draw.choices(PIECES, k=draw.randint(1, 9)))
        assert len(mask(sql)) == len(sql), sql
        try:
            expected = scd.scd_mask_sql(sql)
        except CompilationError:  # Something is never closed.
            continue
        assert mask(sql) == expected, sql
        compared += 1
    assert compared > 300


def test_a_nested_comment_hides_its_words_from_every_reader():
    assert Batch.of(f"select 1 {NESTED}", 'use "wh";').only_reads
    assert not Batch.of(f"select 1 {NESTED} delete u -- '", 'use "wh";').only_reads
    assert without_its_transaction(f"begin tran {NESTED}") == f"{STILL_OPEN} {NESTED}"
    assert batches(f"a {NESTED}\ngo\nb") == [f"a {NESTED}\n", "\nb"]
