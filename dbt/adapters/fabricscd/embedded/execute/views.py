"""CREATE and ALTER VIEW. A view is stored as its T-SQL, and translated whenever it is read."""

from ..catalog import Name
from ..session import Session
from ..syntax import nodes
from ..syntax import statements as st
from ..translate.queries import QueryTranslation
from ..translate.tables import named_columns
from .objects import modified, object_to_define, require_valid_columns


def create(statement: st.CreateView, session: Session) -> None:
    name = statement.view
    view = object_to_define("view", name, statement.mode, session)
    body = QueryTranslation(session).view_body(view, statement)
    columns = named_columns(body.columns, statement.columns, name.name)
    require_valid_columns(columns, name.name)
    session.transaction.put(
        modified(view, columns=columns, definition=statement.text, reads=_reads(statement.body))
    )


def _reads(body: st.Select) -> list[Name]:
    """The objects that the query names, as it spells them."""
    trees = [*body.ctes, body.query]
    names = {table.this for tree in trees for table in tree.find_all(nodes.NamedTable)}
    return sorted(names - {Name("", "", cte.args["label"]) for cte in body.ctes})
