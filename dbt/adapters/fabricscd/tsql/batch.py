"""What a batch of T-SQL may do, judged from its keywords. In doubt, the answer is the safe one."""

import re
from dataclasses import dataclass

from dbt.adapters.fabricscd.tsql.lexer import mask

_QUERY = re.compile(r"[\s;(]*(select|with)\b")
_MORE_THAN_READING = re.compile(
    r"\b(into|insert|update|delete|merge|truncate|exec|execute|create|alter|drop|grant|revoke|deny"
    r"|begin|commit|rollback|set|use|dbcc|next\s+value|trancount|(upd|x|hold|tab)lockx?)\b"
)
# CREATE VIEW and its kind, and a procedure called without EXEC, must start their batch.
_MAY_FOLLOW_A_STATEMENT = re.compile(
    r"[\s;(]*(select|with|insert|update|delete|merge|truncate|drop|grant|revoke|if|begin|use"
    r"|exec|execute|(create|alter)\s+table)\b"
)
_SESSION_STATE = re.compile(
    r"""
      \#(?!scd_|dbt_)                                    # a temporary table that is not ours
    | \b(use|cursor|dbcc|setuser|open|sp_set\w+|sp_getapplock)\b
    | \bset\s+\w+\b(?!\s*([-+*/%&|^]?=|\.))              # an option, not an assignment
    | \bexec(ute)?\b(?!\s*\(|\s+(sys\.)?sp_(rename|executesql|describe_first_result_set)\b)
    """,
    re.VERBOSE,
)
# A batch that goes to another database and ends by coming home. NUL stands for the latter.
_VISIT = re.compile(r'\s*use\s+"_*"\s*;(.*)\0\s*', re.DOTALL)
_OPEN_TRANSACTION = re.compile(
    r"\bimplicit_transactions\b|\bbegin\s+(distributed\s+)?tran(?!.*\bcommit\b.*\bend\s+try\b)",
    re.DOTALL,
)
_TRANSACTION_STATEMENT = re.compile(
    r"(?<![\w@#$.])(begin\s+tran(saction)?|commit(\s+(tran(saction)?|work))?)(?![\w@#$])"
)
# A batch that looks at the transaction before it begins one needs no help. Nor does stored code.
_BEGINS_BLINDLY = re.compile(
    r"(?!.*\b(create|alter)\s+proc)(?:(?!@@trancount|\bcommit\b).)*?\bbegin\s+tran(saction)?\b",
    re.DOTALL,
)
# EXEC, or a name at the start of the batch, which calls a procedure too.
_RUNS_UNSEEN_CODE = re.compile(
    r"\bexec(ute)?\b|^[\s;(]*(?![\s;(]|(select|with|insert|update|delete|merge|truncate|drop|grant"
    r"|revoke|deny|if|begin|use|create|alter|declare|set|print)\b)"
)
STILL_OPEN = (
    "begin if @@trancount = 0 throw 51720, 'A hook rolled back its transaction, and with it the "
    "transaction of the node. Set `transaction: false` on such a hook.', 1; end"
)


def without_its_transaction(sql: str) -> str:
    """The batch with its own BEGIN TRANSACTION and COMMIT made to act as nested ones would.

    Fabric nests no transactions. Each such statement becomes a check that the outer one lives.
    """
    for match in reversed(list(_TRANSACTION_STATEMENT.finditer(mask(sql)))):
        sql = sql[: match.start()] + STILL_OPEN + sql[match.end() :]
    return sql


@dataclass(frozen=True)
class Batch:
    only_reads: bool
    may_follow_a_statement: bool
    names_a_temp_table: bool
    leaves_session_state: bool
    may_leave_a_transaction: bool
    begins_a_transaction: bool
    may_commit: bool

    @classmethod
    def of(cls, sql: str, home: str) -> "Batch":
        """`home` is the USE statement for the profile's database, which changes nothing."""
        code = mask(sql.replace(home, "\0"))
        if visit := _VISIT.fullmatch(code):
            code = visit[1]
        code = code.replace("\0", ";")
        begins = "tran" in code and bool(_BEGINS_BLINDLY.match(code))
        words = [match[0] for match in _TRANSACTION_STATEMENT.finditer(code)]
        commits = sum(word.startswith("commit") for word in words)
        return cls(
            only_reads=bool(_QUERY.match(code)) and not _MORE_THAN_READING.search(code),
            may_follow_a_statement=bool(_MAY_FOLLOW_A_STATEMENT.match(code)),
            names_a_temp_table="#" in code,
            leaves_session_state=bool(_SESSION_STATE.search(code)),
            may_leave_a_transaction=bool(_OPEN_TRANSACTION.search(code)),
            begins_a_transaction=begins,
            may_commit=commits > (len(words) - commits if begins else 0)
            or bool(_RUNS_UNSEEN_CODE.search(code)),
        )
