fixed:
  type: fabricscd
prompts:
  _choose_warehouse:
    Fabric, signed in with the Azure CLI:
      _fixed_authentication: CLI
      server:
        hint: the warehouse's SQL connection string
    Fabric, signed in as a service principal:
      _fixed_authentication: ServicePrincipal
      server:
        hint: the warehouse's SQL connection string
      tenant_id:
        hint: directory id
      client_id:
        hint: application id
      _fixed_client_secret: "{{ env_var('DBT_ENV_SECRET_CLIENT_SECRET') }}"
    A local file, on the embedded engine:
      path:
        hint: relative to the project
        default: warehouse.duckdb
  database:
    hint: the warehouse's name
  schema:
    hint: where dbt builds
    default: dbo
  threads:
    hint: 1 or more
    type: int
    default: 4
