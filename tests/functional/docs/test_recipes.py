"""Plays docs/recipes.md and docs/production.md, each in a project on the recipes' profile."""

import datetime as dt
import json
import re
from contextlib import chdir

import pytest

from tests.functional.docs.pages import page
from tests.functional.docs.player import Player

pytestmark = pytest.mark.embedded_only("the recipes give their own profile")

SETUP, *RECIPES = page("docs/recipes.md").split("\n## ")
HELD = """select order_id, (
    select max(city) from dbo.dim_customer as d where d.scd_key = f.customer_key
) from dbo.fct_orders as f order by order_id"""


def stories():
    """The recipes' text, where one that defines no snapshot carries on from the one before."""
    texts = {}
    for recipe in RECIPES:
        defined = re.search(r"# snapshots/\S+", recipe)
        current = defined[0] if defined else next(reversed(texts))
        texts[current] = texts.get(current, "") + recipe
    return texts.values()


@pytest.fixture
def player(tmp_path, monkeypatch):
    monkeypatch.setenv("DBT_PROFILES_DIR", str(tmp_path))
    (tmp_path / "dbt_project.yml").write_text("{name: shop, profile: shop, config-version: 2}")
    player = Player(tmp_path)
    player.sql("exec('create schema raw'); exec('create schema legacy')")
    with chdir(tmp_path):
        yield player


def test_each_recipe_gives_the_tables_that_it_shows(player):
    player.play([SETUP, *stories()])
    # One result in each recipe, a second for Power BI, and two more for the feeds.
    assert player.compared == len(RECIPES) + 3


def test_a_project_in_production(player):
    (power_bi,) = (recipe for recipe in RECIPES if recipe.startswith("A dimension for Power BI"))
    daily, pull_request = page("docs/production.md").split("## Plan a pull request")
    for clock, words, _, fails in player.steps(SETUP + power_bi.split("```sh")[0] + daily):
        player.dbt(clock, words, fails=fails)

    def cities_after(operation, **arguments):
        """What the two orders of Ada point at. The build runs `scd_keys_match` too."""
        given = json.dumps({"snapshot": "customer_history", "apply": True, **arguments})
        player.dbt(dt.datetime(2026, 3, 11), ["run-operation", operation, "--args", given])
        player.dbt(dt.datetime(2026, 3, 11), ["build", "--select", "dim_customer+"])
        return [city for _, city in player.sql(HELD)[:2]]

    moved = {"key": 1, "set": {"city": "York"}, "since": "2026-03-03"}
    assert cities_after("scd_correct", **moved) == ["London", "York"]
    assert cities_after("scd_repair", ignore=["city", "updated_at"]) == ["York", "York"]
    ((backup,),) = player.sql("select min(name) from sys.tables where name like '%backup%'")
    assert cities_after("scd_restore", backup=backup) == ["London", "York"]
    assert cities_after("scd_undo", runs=3) == ["London", "Leeds"]

    for _, words, _, fails in player.steps(pull_request):
        player.dbt(dt.datetime(2026, 3, 12), words, fails=fails)
    assert player.compared == 4
