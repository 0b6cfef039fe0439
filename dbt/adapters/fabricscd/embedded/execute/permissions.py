"""GRANT, DENY and REVOKE. They are recorded for the catalog; every connection is dbo."""

from ..catalog import Entry, principal_key, schema_key
from ..errors import Error
from ..session import Session
from ..syntax import statements as st

# With the codes that sys.database_permissions gives them.
PERMISSIONS = {
    **{"SELECT": "SL", "INSERT": "IN", "UPDATE": "UP", "DELETE": "DL", "REFERENCES": "RF"},
    **{"ALTER": "AL", "CONTROL": "CL", "EXECUTE": "EX", "TAKE OWNERSHIP": "TO"},
    "VIEW DEFINITION": "VW",
}


def not_found(kind: str, name: object) -> Error:
    return Error(
        15151,
        f"Cannot find the {kind} '{name}', because it does not exist or you do not have "
        "permission.",
    )


def principal(name: str, session: Session) -> Entry:
    if found := session.catalog.get(principal_key(session.database, name)):
        return found
    raise not_found("user", name)


def permit(statement: st.Permit, session: Session) -> None:
    if statement.on_schema:
        target = session.catalog.get(schema_key(session.database, statement.target.name))
    else:
        target = session.find(statement.target)
    if target is None:
        raise not_found("schema" if statement.on_schema else "object", statement.target)
    if target.database != session.database:
        raise Error(4610, "You can only grant or revoke on objects in the current database.")
    for permission in statement.permissions:
        if permission not in PERMISSIONS:
            raise Error(102, f"Incorrect syntax near '{permission}'.")
        for name in statement.grantees:
            grantee = principal(name, session)
            place = (target.database, f"{target.id} {grantee.id}", permission)
            entry = Entry(next(session.store.ids), "permission", *place).having(
                parent=target.id,
                on_schema=statement.on_schema,
                grantee=grantee.id,
                state=statement.action,
                code=PERMISSIONS[permission],
            )
            if statement.action != "REVOKE":
                session.transaction.put(entry)
            elif entry.key in session.catalog:
                session.transaction.remove(session.catalog[entry.key])
