"""The page: ask both networks, see the differences, and rate candidate roads."""

from collections.abc import Mapping
from functools import partial
from typing import Literal

import polars as pl
import streamlit as st

from blackspot.app import charts
from blackspot.app.studies.av import sections
from blackspot.app.studies.av.drawing import FLEETS, network_chart
from blackspot.app.studies.av.study import rate_roads
from blackspot.app.studies.base import Data, Results
from blackspot.app.web import widgets
from blackspot.ml.av import study
from blackspot.ml.av.features import FACTORS, VARIABLES, labels
from blackspot.ml.bayes import BayesianNetwork
from blackspot.ml.study import StudyError, silent
from blackspot.warehouse.errors import DataError

ANY = "any"
FEW_CRASHES = 30


@widgets.cached
def _stored(results: Results) -> tuple[dict[str, BayesianNetwork], dict[str, pl.DataFrame]]:
    files = results.files
    return study.stored_networks(files), study.stored_cells(files)


def suggestions(data: Data) -> dict[str, list[str]]:
    known = data.query("select dataset, kind from datasets order by 1")
    operators = data.query(
        """select extras ->> 'operator' as operator from fct_crash where dataset = $1
        group by 1 order by count(*) desc, 1 limit 20""",
        data.dataset,
    )
    return {
        "human": known.filter(kind="crashes")["dataset"].to_list(),
        "miles": known.filter(kind="miles")["dataset"].to_list(),
        "operator": operators["operator"].drop_nulls().to_list(),
    }


def show(results: Results) -> None:
    tab = widgets.tabs(["Network", "Differences", "Like for like", "Rates", "Test roads", "Checks"])
    if tab == "Network":
        _network(results)
    elif tab == "Test roads":
        _roads(results)
    elif tab == "Like for like":
        bases = {found.title.removeprefix("Like for like: "): found for found in sections.like_for_like(results)}
        if bases:
            widgets.section(bases[widgets.choose("Made alike by", list(bases), "basis")])
        else:
            widgets.notice("Too few crashes record their road or an injury on both sides.")
    elif tab == "Rates":
        widgets.sections(rates := sections.rates(results))
        if not rates:
            widgets.notice(
                "A rate needs the miles driven: load them as the format miles, and name them in the options."
            )
    else:
        widgets.sections(sections.overall(results) if tab == "Differences" else sections.checks(results))


def _pick(networks: Mapping[str, BayesianNetwork], names: list[str], key: str) -> dict[str, str]:
    states = {node: valid for network in networks.values() for node, valid in network.states.items()}
    picked = {}
    for cell, name in widgets.grid(filter(states.__contains__, names), 5):
        with cell:
            picked[name] = widgets.choose(VARIABLES[name].label.capitalize(), [ANY, *states[name]], f"{key}_{name}")
    return {name: str(state) for name, state in picked.items() if state != ANY}


def _network(results: Results) -> None:
    networks, cells = _stored(results)
    widgets.text("Pick what is known of a crash, and both fleets' beliefs follow.")
    evidence = _pick(networks, list(VARIABLES), "given")
    for fleet, (title, _) in FLEETS.items():
        known = {name: state for name, state in evidence.items() if name in networks[fleet].states}
        if ignored := [name for name in evidence if name not in known]:
            widgets.notice(f"{title} crashes do not record {labels(ignored)}, so their bars ignore it.", "warning")
        count = cells[fleet].filter(True, **known)["crashes"].sum()
        if known and count < FEW_CRASHES:
            widgets.notice(f"{title} crashes that match: {count}. Their bars are mostly extrapolation.", "warning")
        elif known:
            widgets.caption(f"{title} crashes that match: {count:,}.")
    try:
        widgets.chart(network_chart(networks, evidence), name="network")
    except StudyError as error:
        widgets.notice(str(error), "error")
    widgets.caption(sections.NETWORK_TEXT)

    widgets.heading("The tables behind the bars")
    left, right = st.columns(2)
    with left:
        fleet = widgets.choose("Fleet", list(FLEETS), "fleet", format_func=lambda name: FLEETS[name][0])
    with right:
        node = widgets.choose("Node", networks[fleet].nodes, "node", format_func=charts.label)
    widgets.table(networks[fleet].table(node), f"{fleet}-{node}")
    with st.container(horizontal=True):
        widgets.download("Network for GeNIe", partial(_export, networks[fleet], "xdsl"), f"{fleet}_network.xdsl")
        widgets.download("Network for Netica", partial(_export, networks[fleet], "net"), f"{fleet}_network.net")


def _export(network: BayesianNetwork, file_format: Literal["xdsl", "net"]) -> bytes:
    from blackspot.ml.bayes.exchange import export

    return export(network, file_format)


def _roads(results: Results) -> None:
    columns = [VARIABLES[name].column for name in FACTORS]
    widgets.text(
        "Rate candidate test roads by the chance that a crash there would injure someone. Give one road a row, with "
        f"any of the columns {', '.join(columns)} and speed_limit_mph."
    )
    example = (
        "road,junction,median,lanes,speed_limit_mph\nHigh Street,four-leg,undivided,2,25\nBypass,none,divided,4,55\n"
    )
    widgets.download("Example file", example.encode(), "roads.csv")
    if not (path := widgets.upload("Candidate roads", "roads")):
        return
    try:
        rated = rate_roads(results, path, silent)
    except DataError as error:
        widgets.notice(str(error), "error")
        return
    if rated.height:
        widgets.notice(rated["conditional_on"][0])
        names = pl.format("{}. {}", pl.int_range(1, pl.len() + 1), pl.first().fill_null(""))
        top = rated.select(names.alias("road"), "ratio_to_usual", "similar_crashes").drop_nulls()
        top = top.sort("ratio_to_usual", descending=True, maintain_order=True).head(30)
        title = "That chance, as a multiple of the fleet's usual one"
        widgets.chart(
            charts.bars(
                top, "road", "ratio_to_usual", reference=1, title=title, format=".2f", tooltip=["similar_crashes"]
            )
        )
    widgets.table(rated, "rated-roads")
