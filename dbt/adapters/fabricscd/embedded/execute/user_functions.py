"""CREATE FUNCTION. A scalar function is stored as its T-SQL, and inlined wherever it is called."""

from ..session import Session
from ..syntax import statements as st
from ..translate.expressions import inlined
from ..translate.queries import QueryTranslation
from ..translate.values import null
from .objects import modified, object_to_define


def create(statement: st.CreateFunction, session: Session) -> None:
    function = object_to_define("function", statement.function, statement.mode, session)
    nulls = [null(each.type) for each in statement.parameters]
    inlined(statement, function, nulls, QueryTranslation(session))
    session.transaction.put(modified(function, type="FN", definition=statement.text))
