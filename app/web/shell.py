"""The script that Streamlit runs for every view: navigation, style, and errors in the user's terms."""

import os
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path

import streamlit as st

from blackspot.app import studies
from blackspot.app.pipeline import explain
from blackspot.app.web import study_page, widgets
from blackspot.warehouse.database import kept_open
from blackspot.warehouse.workspace import Workspace

HERE = Path(__file__).parent
SHORT_QUESTIONS = {
    "rules": ("What goes with crashes?", "account_tree"),
    "av": ("Do automated cars differ?", "smart_toy"),
    "duration": ("How long will it last?", "timer"),
    "severity": ("How severe will it be?", "personal_injury"),
    "driving": ("Who drives dangerously?", "merge"),
    "screening": ("Where to fix first?", "location_on"),
}


def _page(path: str, title: str, icon: str, show: Callable[[], None]) -> st.Page:
    return st.Page(show, title=title, icon=f":material/{icon}:", url_path=path, default=path == "overview")


def main() -> None:
    workspace = Workspace.at()

    def own(path: str, title: str, icon: str) -> st.Page:
        return _page(path, title, icon, lambda: import_module(f"blackspot.app.web.{path}_page").show(workspace))

    def study(name: str) -> st.Page:
        title, icon = SHORT_QUESTIONS.get(name, (studies.QUESTIONS[name], "help"))
        return _page(name, title, icon, partial(study_page.show, workspace, name))

    st.set_page_config(page_icon=str(HERE / "mark.svg"), layout="wide")
    st.logo(str(HERE / "logo.svg"), icon_image=str(HERE / "mark.svg"), size="large")
    st.html(HERE / "style.css")
    menu = {
        "": [own("overview", "Overview", "monitoring"), own("explore", "Explore", "query_stats")],
        "Questions": [study(name) for name in studies.QUESTIONS],
        "Warehouse": [own("data", "Data", "database"), own("sql", "SQL", "terminal")],
    }
    page = st.navigation(menu, expanded=True)
    st.set_page_config(page_title=f"{page.title} · Blackspot")
    st.session_state.pages = {page.url_path: page for pages in menu.values() for page in pages}
    st.session_state.page, st.session_state.drawn = page.url_path, {}
    try:
        with kept_open():
            page.run()
    except Exception as error:
        if os.environ.get("BLACKSPOT_TRACEBACK"):
            raise
        widgets.notice(explain(error, workspace), "error")


if __name__ == "__main__":
    main()
