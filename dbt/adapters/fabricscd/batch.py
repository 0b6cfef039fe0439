"""What a batch of T-SQL may do, judged from its keywords. In doubt, the answer is the safe one."""

import re
from dataclasses import dataclass

_NOT_CODE = re.compile(
    r"""(?P<quoted>'[^']*'|"[^"]*"|\[[^\]]*(?:\]\][^\]]*)*\])|--[^\r\n]*|/\*.*?\*/""", re.DOTALL
)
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
_VISIT = re.compile(r"\s*use\s+\?\s*;(.*)\0\s*", re.DOTALL)
_OPEN_TRANSACTION = re.compile(
    r"\bimplicit_transactions\b|\bbegin\s+(distributed\s+)?tran(?!.*\bcommit\b.*\bend\s+try\b)",
    re.DOTALL,
)


@dataclass(frozen=True)
class Batch:
    only_reads: bool = False
    may_follow_a_statement: bool = False
    names_a_temp_table: bool = True
    leaves_session_state: bool = True
    may_leave_a_transaction: bool = True

    @classmethod
    def of(cls, sql: str, home: str) -> "Batch":
        """`home` is the USE statement for the profile's database, which changes nothing."""
        unsure = False

        def blank(match: re.Match[str]) -> str:
            nonlocal unsure
            text = match[0]
            if match["quoted"]:
                return f" {text[1:6]}_ " if text[1] == "#" and text[0] != "'" else " ? "
            unsure |= text.startswith("/*") and "/*" in text[2:]  # A nested comment.
            return " "

        code = _NOT_CODE.sub(blank, sql.replace(home, "\0")).lower()
        if unsure:
            return cls()
        if visit := _VISIT.fullmatch(code):
            code = visit[1]
        code = code.replace("\0", ";")
        return cls(
            only_reads=bool(_QUERY.match(code)) and not _MORE_THAN_READING.search(code),
            may_follow_a_statement=bool(_MAY_FOLLOW_A_STATEMENT.match(code)),
            names_a_temp_table="#" in code,
            leaves_session_state=bool(_SESSION_STATE.search(code)),
            may_leave_a_transaction=bool(_OPEN_TRANSACTION.search(code)),
        )
