"""sqlglot's tokenizer, knowing only T-SQL's words, so that no other dialect's syntax parses."""

from sqlglot import tokens
from sqlglot.errors import TokenError
from sqlglot.tokens import Token, TokenType

from ..errors import Error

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


class Tokenizer(tokens.Tokenizer):
    IDENTIFIERS = [("[", "]"), '"']  # noqa: RUF012
    HEX_STRINGS = [("0x", ""), ("0X", "")]  # noqa: RUF012
    COMMANDS = set()  # noqa: RUF012
    SINGLE_TOKENS = {  # noqa: RUF012
        sign: kind for sign, kind in tokens.Tokenizer.SINGLE_TOKENS.items() if sign not in "@#"
    }
    KEYWORDS = {  # noqa: RUF012
        **dict.fromkeys(RESERVED.split(), TokenType.COMMAND),
        **{word: tokens.Tokenizer.KEYWORDS[word] for word in TYPED.split()},
        "ORDER BY": TokenType.ORDER_BY,
        "PARTITION BY": TokenType.PARTITION_BY,
        "!<": TokenType.GTE,
        "!>": TokenType.LTE,
    }


def tokenize(sql: str) -> list[Token]:
    """The tokens of a batch. Each parameter marker becomes a variable named ?1, ?2 and so on."""
    try:
        found = Tokenizer(dialect="tsql").tokenize(sql)
    except TokenError as error:
        raise Error(105, f"Unclosed quotation mark or comment. {error}") from error
    markers = 0
    for token in found:
        kind = token.token_type
        if kind == TokenType.VAR and token.text[0] == "@":
            token.token_type = TokenType.PARAMETER
        elif kind == TokenType.PLACEHOLDER:
            markers += 1
            token.token_type, token.text = TokenType.PARAMETER, f"?{markers}"
        elif kind == TokenType.IDENTIFIER and sql[token.start : token.end + 1] in ("0x", "0X"):
            token.token_type, token.text = TokenType.HEX_STRING, ""
    return found
