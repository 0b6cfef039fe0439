import pytest
from dbt_common.exceptions import CompilationError

from dbt.adapters.fabricscd import seed_types
from dbt.adapters.fabricscd.seeds import Seed


@pytest.fixture
def read(tmp_path):
    def read(content, **config):
        path = tmp_path / "s.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return Seed(path, config, utf8=True, empty=False)

    return read


@pytest.mark.parametrize(
    "content",
    [
        "a,b\n1,x\n2,\n",
        "\ufeffa,b\r\n1,x\r\n2,",
        "a,b\r1,x\r2,\r",
        '"a","b"\n"1","x"\n"2",""\n',
        "\n a , b \n1,x\n\n  \n2,NULL\n\n",
        "a,b,,\n1,x,,\n2\n",
    ],
)
def test_the_way_a_file_was_saved_makes_no_difference(read, content):
    expected = """insert into t ("a", "b") values\n(1, N'x'),\n(2, null);"""
    assert list(read(content).inserts("t")) == [expected]


@pytest.mark.parametrize(
    ("cells", "data_type"),
    [
        (["-2147483648", "2147483647"], "int"),
        (["2147483648"], "bigint"),
        (["9223372036854775808"], "decimal(38,0)"),
        (["1", "1.5", "1.2E+03"], "float"),
        (["1.5", "12345678901234567.5"], "decimal(38,1)"),
        (["TRUE", "false"], "bit"),
        (["2026-01-02", "2026-01-02 03:04"], "datetime2(6)"),
        *(
            ([text], "varchar(16)")
            for text in ("007", "1,5", "$3", "+31", "1e5", "NaN", "01/02/2026", "2026-02-30")
        ),
        (["2026-01-02 03:04:05.1234567"], "varchar(32)"),
        (["é" * 4000], "varchar(8000)"),
        (["é" * 4001], "varchar(max)"),
    ],
)
def test_a_type_loses_nothing(cells, data_type):
    assert seed_types.infer(cells, utf8=True).name == data_type


def test_other_scripts_need_nvarchar_where_varchar_is_not_utf8():
    assert seed_types.infer(["東京"], utf8=False).name == "nvarchar(16)"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("a;b\n1;2\n", "Set the seed's `delimiter`"),
        ("a,a\n", "2 columns are named 'a'"),
        ("a,,c\n", "column 2 needs a name"),
        ('a,b\n1,"open\n', "line 2"),
        ("a\né\n".encode("cp1252"), "not UTF-8"),
        ("a\n1\n".encode("utf-16"), "not UTF-8"),
        (",".join(f"c{n}" for n in range(1025)), "at most 1024"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused(read, content, message):
    with pytest.raises(CompilationError, match=message):
        read(content)
