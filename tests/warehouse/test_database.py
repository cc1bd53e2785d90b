import duckdb
import pytest

from blackspot.warehouse.database import kept_open, query
from blackspot.warehouse.errors import DataError
from blackspot.warehouse.workspace import Workspace


def publish(workspace, crashes):
    draft = workspace.root / "draft.duckdb"
    with duckdb.connect(draft) as connection:
        connection.execute(f"create table totals as select {crashes} as crashes")
    draft.replace(workspace.database)


def test_a_kept_connection_outlives_an_error_but_not_a_new_warehouse(tmp_path):
    publish(workspace := Workspace.at(tmp_path), 1)
    own_folder = "select current_setting('temp_directory')"
    with kept_open():
        first = query(workspace, own_folder).item()
        with pytest.raises(DataError, match="nothing"):
            query(workspace, "from nothing")
        assert query(workspace, own_folder).item() == first
        assert query(workspace, "from totals").item() == 1
        publish(workspace, 2)
        assert query(workspace, "from totals").item() == 2
    assert query(workspace, own_folder).item() != query(workspace, own_folder).item()
