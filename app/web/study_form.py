"""The form that runs a study, with an input for each of its options."""

from pathlib import Path
from typing import Any

import streamlit as st

from blackspot.app import charts, pipeline, studies
from blackspot.app.studies.base import DEFAULT_RUN, Data
from blackspot.app.studies.fields import OptionField, complaint, option_fields
from blackspot.app.studies.running import StudyRequest
from blackspot.app.web import jobs, picker, uploads, widgets
from blackspot.warehouse.manifest import SavedStudy


def show(data: Data, name: str, saved: SavedStudy | None) -> None:
    declared = studies.study(name)
    earlier = saved.options if saved else {}
    fields = sorted(option_fields(declared.options), key=lambda field: (field.type is Path, field.type is bool))
    prefix = f"option-{name}-{saved.result_id if saved else data.dataset}"
    suggest = getattr(studies.part(name, "page"), "suggestions", None)
    suggested = widgets.cached(suggest)(data) if suggest else {}
    with st.form(prefix, border=False):
        given = {}
        for cell, field in widgets.grid(fields, 3, vertical_alignment="bottom"):
            with cell:
                value = earlier.get(field.name, field.default)
                given[field.name] = _input(field, value, suggested.get(field.name, []), f"{prefix}-{field.name}")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            about = "A run replaces the last one of its name. Give another name to keep both."
            run = st.text_input("Name of this run", saved.run if saved else DEFAULT_RUN, help=about, width=240)
            is_sent = st.form_submit_button("Run the study", type="primary", disabled=jobs.is_running())
    if not is_sent:
        return
    options = {}
    for field in fields:
        value = given[field.name]
        if field.type is Path and value and value != earlier.get(field.name):
            value = uploads.held(value) if field.is_repeated else uploads.held([value])[0]
        # Only what differs from the default is saved, as on the command line: a study may choose the rest itself.
        if value not in (None, "") and value != (list(field.default or []) if field.is_repeated else field.default):
            options[field.name] = field.value(value)
    if wrong := complaint(declared.options, options):
        widgets.notice(f"{charts.label(wrong[0])}: {wrong[1]}" if wrong[0] else wrong[1], "error")
        return
    request = StudyRequest(name, data.dataset, options, run.strip() or DEFAULT_RUN, saved.files if saved else {})
    picker.pick(data.dataset)
    jobs.start("The study", pipeline.study, data.workspace, request, then=request.run)


def _input(field: OptionField, value: Any, suggested: list[str], key: str) -> Any:
    label = charts.label(field.name)
    common: dict[str, Any] = {"key": key, "help": widgets.plain(field.description)}
    if field.type is Path:
        files = st.file_uploader(label, accept_multiple_files=field.is_repeated, **common)
        names = ", ".join(Path(path).name for path in (value if field.is_repeated else [value]) or [] if path)
        return files or (
            value if names and st.checkbox(widgets.plain(f"Keep {names}"), True, key=f"{key}-kept") else None
        )
    if field.is_repeated:
        items = [f"{k}={v}" for k, v in (value or {}).items()] if field.is_pairs else [str(v) for v in value or []]
        listed = [str(choice) for choice in field.choices]
        hint = "Choose" if listed or suggested else "Type one, then press Enter"
        options = listed or list(dict.fromkeys([*items, *suggested]))
        return st.multiselect(label, options, items, accept_new_options=not listed, placeholder=hint, **common)
    if field.type is bool:
        return st.checkbox(label, bool(value), **common)
    if field.choices or suggested or field.type in (int, float):
        # Only an input that is declared empty can be emptied again, so its value comes by way of the state.
        st.session_state.setdefault(key, float(value) if field.type is float and value is not None else value)
        common["placeholder"] = "Automatic" if field.default is None else str(field.default)
        if field.choices:
            return st.selectbox(label, field.choices, None, **common)
        if field.type in (int, float):
            style: dict[str, Any] = {"step": 1} if field.type is int else {"step": 0.01, "format": "%g"}
            return st.number_input(label, value=None, **style, **common)
        options = list(dict.fromkeys([value] * bool(value) + suggested))
        return st.selectbox(label, options, None, accept_new_options=True, **common)
    return st.text_input(label, "" if value is None else str(value), **common).strip()
