"""Everything that needs the whole demo: every page, the full report, and the generated pages of the manual."""

from pathlib import Path

import pytest

from blackspot.app import studies
from blackspot.app.report import contents, layout, manual

DOCS = Path(__file__).parents[3] / "docs"


@pytest.fixture(scope="module")
def demo(new_blackspot):
    blackspot = new_blackspot()
    blackspot("demo")
    return blackspot


@pytest.mark.parametrize("path", ["", "explore", *studies.QUESTIONS, "data", "sql"])
def test_every_page_and_tab_opens(visit, demo, path):
    app = visit(demo.workspace, path)
    assert "Synthetic data" in app.text and not app.errors
    drawn = app.charts
    for name in app.page.get_by_role("tablist").first.get_by_role("tab").all_inner_texts()[1:]:
        assert not app.click(name, "tab").errors, name
        drawn += app.charts
    assert drawn or path in ("data", "sql")


def test_the_report_has_each_study_with_a_chart_and_its_method(demo):
    chapters = list(contents.chapters(demo.workspace, [], lambda step: None))
    parts = {part.title: part for chapter in chapters for part in chapter.parts if part.summary}
    for question in studies.QUESTIONS.values():
        assert "Method" in [section.title for section in parts[question].sections], question
        assert any(section.chart is not None for section in parts[question].sections), question
    for chapter in chapters:  # Other tests draw the trends and conditions.
        chapter.parts = [part for part in chapter.parts if part.summary]
    assert layout.page(chapters, "", lambda step: None).decode().count(layout.SYNTHETIC) == len(chapters) + 1
    assert layout.workbook(chapters).startswith(b"PK")
    for section in (section for part in parts.values() for section in part.sections if section.sql):
        assert demo.sql(section.sql), section.title


@pytest.mark.parametrize("recipe", manual.recipes(), ids=lambda recipe: recipe.title)
def test_a_cookbook_query_finds_rows_and_is_offered(demo, agency, recipe):
    blackspot = agency if recipe.tables & {"people", "vehicles"} else demo
    assert blackspot.sql(recipe.sql)
    assert recipe.tables <= set(manual.catalogue(blackspot.workspace)["table"])


def test_the_generated_pages_are_current(demo):
    for name, text in manual.pages(demo.workspace).items():
        assert (DOCS / name).read_text(encoding="utf-8") == text, "run: python -m blackspot.app.report.manual docs"
