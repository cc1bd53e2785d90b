from importlib.resources import files

import polars as pl
import pytest

from blackspot.app.studies import synthetic_crashes

SEEDS = files("blackspot.dbt_project") / "seeds"


@pytest.fixture(scope="session")
def attributes():
    return pl.read_csv((SEEDS / "attributes.csv").read_bytes())


@pytest.fixture(scope="session")
def crashes(attributes):
    """Synthetic crashes, with the parents that the warehouse would add from its vocabulary."""
    frame, vocabulary = synthetic_crashes.crashes(20_000), pl.read_csv((SEEDS / "crash_vocabulary.csv").read_bytes())
    for name, parent in attributes.drop_nulls("parent").select("attribute", "parent").iter_rows():
        words = vocabulary.filter(attribute=name)
        if name in frame.columns and words.height:
            frame = frame.with_columns(
                frame[name].cast(pl.String).replace(words["value"], words["parent"]).alias(parent)
            )
    return frame
