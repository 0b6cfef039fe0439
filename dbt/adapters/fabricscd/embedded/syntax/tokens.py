"""T-SQL's tokens, for sqlglot's parser. Its own tokenizer would admit other dialects' syntax."""

import re

from sqlglot.tokens import Token, Tokenizer, TokenType

from ...tsql import lexer
from ..errors import Error, on_line

RESERVED = """
    ADD ALL ALTER AND ANY AS ASC AUTHORIZATION BACKUP BEGIN BETWEEN BREAK BROWSE BULK BY CASCADE
    CASE CHECK CHECKPOINT CLOSE CLUSTERED COALESCE COLLATE COLUMN COMMIT COMPUTE CONSTRAINT CONTAINS
    CONTINUE CONVERT CREATE CROSS CURRENT CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP CURRENT_USER
    CURSOR DATABASE DBCC DEALLOCATE DECLARE DEFAULT DELETE DENY DESC DISTINCT DISTRIBUTED DOUBLE
    DROP ELSE END ESCAPE EXCEPT EXEC EXECUTE EXISTS EXIT EXTERNAL FETCH FILE FILLFACTOR FOR FOREIGN
    FREETEXT FROM FULL FUNCTION GOTO GRANT GROUP HAVING HOLDLOCK IDENTITY IDENTITY_INSERT IF IN
    INDEX INNER INSERT INTERSECT INTO IS JOIN KEY KILL LEFT LIKE LINENO MERGE NATIONAL NOCHECK
    NONCLUSTERED NOT NULL NULLIF OF OFF OFFSETS ON OPEN OPTION OR ORDER OUTER OVER PERCENT PIVOT
    PLAN PRIMARY PRINT PROC PROCEDURE PUBLIC RAISERROR READ RECONFIGURE REFERENCES REPLICATION
    RESTORE RESTRICT RETURN REVERT REVOKE RIGHT ROLLBACK ROWCOUNT RULE SAVE SCHEMA SELECT
    SESSION_USER SET SHUTDOWN SOME STATISTICS SYSTEM_USER TABLE TABLESAMPLE TEXTSIZE THEN TO TOP
    TRAN TRANSACTION TRIGGER TRUNCATE TRY_CONVERT UNION UNIQUE UNPIVOT UPDATE USE USER VALUES
    VARYING VIEW WAITFOR WHEN WHERE WHILE WITH
"""
# The words and operators that sqlglot's grammar rules match by token type, not by their text.
TYPED = """
    ALL AND ANY AS BETWEEN CASE DISTINCT ELSE END ESCAPE EXCEPT IN INTERSECT IS LIKE NOT NULL OR
    OVER RANGE ROWS SELECT THEN UNION WHEN WITH <= >= <> != ||
"""
NAMES = {TokenType.VAR, TokenType.IDENTIFIER, TokenType.ROWS, TokenType.RANGE}
TYPES = {
    **{sign: Tokenizer.SINGLE_TOKENS[sign] for sign in "()+-*/%&|^~=<>,.;:"},
    **dict.fromkeys(RESERVED.split(), TokenType.COMMAND),
    **{word: Tokenizer.KEYWORDS[word] for word in TYPED.split()},
    **{"!<": TokenType.GTE, "!>": TokenType.LTE},
}
BEFORE_BY = {"ORDER": TokenType.ORDER_BY, "PARTITION": TokenType.PARTITION_BY}
# One token for all the rows after VALUES when they hold only literals, as a seed's do.
LITERAL_ROWS = TokenType.VALUES

_NUMBER = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_CELL = rf"[Nn]?{lexer.STRING}|-?{_NUMBER}|null|NULL"
_ROW = re.compile(rf"\s*\(\s*(?:{_CELL})\s*(?:,\s*(?:{_CELL})\s*)*\)\s*")
_CELLS = re.compile(rf"{_CELL}|\)")
_TOKEN = re.compile(
    rf"""\s*(?:
        (?P<comment>{lexer.COMMENT}|\Z)
      | (?P<string>[Nn]?{lexer.STRING})
      | (?P<hex>0[xX][0-9a-fA-F]*)
      | (?P<number>{_NUMBER})
      | (?P<word>(?:[\w@\#]|[^\x00-\x7f\s])(?:[\w@\#$]|[^\x00-\x7f\s])*)
      | (?P<name>{lexer.QUOTED_NAME})
      | (?P<sign><[>=]|[>!]=|![<>]|\|\||\S)
    )""",
    re.VERBOSE,
)


def tokenize(sql: str) -> list[Token]:
    """The tokens of a batch, each with its `start` in the text.

    Each parameter marker becomes a variable named ?1, ?2 and so on.
    """
    tokens: list[Token] = []
    position = markers = 0
    while found := position < len(sql) and _TOKEN.match(sql, position):
        group = str(found.lastgroup)
        text, position = found[group], found.end()
        if group == "comment":
            if not (end := lexer.end_of_comment(sql, position) if text == "/*" else position):
                raise on_line(Error(113, "Missing end comment mark '*/'."), sql, position)
            position = end
            continue
        word = text.upper() if group == "word" else ""
        if word == "GO" and _alone_on_its_line(sql, position - 2, position):
            error = Error(
                102, "Incorrect syntax near 'GO', which is a client's command, not T-SQL."
            )
            raise on_line(error, sql, position)
        if word == "BY" and tokens and tokens[-1].token_type != TokenType.IDENTIFIER:
            before = tokens[-1].text
            if before.upper() in BEFORE_BY:
                tokens[-1] = Token(
                    BEFORE_BY[before.upper()], f"{before} {text}", start=tokens[-1].start
                )
                continue
        if text in ("'", '"', "["):
            error = Error(105, f"Unclosed quotation mark: nothing ends the text after {text}.")
            raise on_line(error, sql, position)
        markers += text == "?"
        tokens.append(
            Token(TokenType.PARAMETER, f"?{markers}") if text == "?" else _token(group, text)
        )
        tokens[-1].start = found.start(group)
        if word == "VALUES" and (end := _rows_end(sql, position)):
            tokens.append(Token(LITERAL_ROWS, sql[position:end], start=position))
            position = end
    return tokens


def _token(group: str, text: str) -> Token:
    if group == "string":
        kind = TokenType.STRING if text[0] == "'" else TokenType.NATIONAL_STRING
        return Token(kind, unquoted(text))
    if group == "name":
        return Token(TokenType.IDENTIFIER, lexer.unquoted_name(text))
    if group == "hex":
        return Token(TokenType.HEX_STRING, text[2:])
    plain = {"number": TokenType.NUMBER, "word": TokenType.VAR}.get(group, TokenType.UNKNOWN)
    return Token(TokenType.PARAMETER if text[0] == "@" else TYPES.get(text.upper(), plain), text)


def unquoted(literal: str) -> str:
    """A backslash that ends a line joins it to the next."""
    text = literal[literal.index("'") + 1 : -1].replace("''", "'")
    return re.sub(r"\\\r?\n", "", text) if "\\" in text else text


def _alone_on_its_line(sql: str, start: int, end: int) -> bool:
    return not (sql[:start].rpartition("\n")[2] + sql[end:].partition("\n")[0]).strip()


def _rows_end(sql: str, position: int) -> int | None:
    """Where the rows end, if there are several and all are literals."""
    several = False
    while row := _ROW.match(sql, position):
        if not sql.startswith(",", row.end()):
            more_may_follow = sql.startswith(("--", "/*"), row.end())
            return row.end() if several and not more_may_follow else None
        position, several = row.end() + 1, True
    return None


def literal_rows(text: str) -> list[list[str]]:
    """The cells of a LITERAL_ROWS token, as they are written."""
    rows: list[list[str]] = [[]]
    for cell in _CELLS.findall(text):
        if cell == ")":
            rows.append([])
        else:
            rows[-1].append(cell)
    return rows[:-1]
