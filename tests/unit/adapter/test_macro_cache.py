"""Compiled macros outlive a command, and never change what a macro does."""

import tempfile
from types import SimpleNamespace

import jinja2
import pytest
from dbt_common.clients.jinja import CallableMacroGenerator, template_cache

from dbt.adapters.fabricscd import macro_cache


@pytest.fixture(autouse=True)
def temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    yield
    macro_cache._environment.cache_clear()


def command(body, package="dbt_fabricscd"):
    """Calls a macro as a new process would."""
    template_cache.clear()
    macro_cache._environment.cache_clear()
    sql = f"{{% macro probe(x) %}}{body}{{% endmacro %}}"
    macro = SimpleNamespace(name="probe", package_name=package, macro_sql=sql)
    return CallableMacroGenerator(macro, {"given": "context"})(2)


def test_a_second_command_compiles_nothing(monkeypatch):
    body = "{{ range(x) | join }} {{ given }}"
    assert command(body) == "01 context"
    monkeypatch.delattr(jinja2.Environment, "compile")
    assert command(body) == "01 context"


def test_a_changed_macro_is_compiled_again():
    assert (command("{{ x + 1 }}"), command("{{ x + 2 }}")) == ("3", "4")


def test_a_cached_macro_stays_in_the_sandbox():
    for _ in range(2):
        with pytest.raises(Exception, match="unsafe"):
            command("{{ x.__class__.__mro__ }}")


def test_the_macros_of_a_project_are_not_stored(tmp_path):
    assert command("secret", package="shop") == "secret"
    assert not list(tmp_path.rglob("fabricscd-*"))


@pytest.mark.parametrize("length", [0, 20, 200])
def test_a_damaged_file_is_passed_over(tmp_path, length):
    command("{{ x }}")
    (file,) = tmp_path.rglob("fabricscd-*")
    file.write_bytes(file.read_bytes()[:length])
    assert command("{{ x }}") == "2"


def test_no_folder_is_needed(tmp_path):
    tmp_path.rmdir()
    assert command("{{ x }}") == "2"
