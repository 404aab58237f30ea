import jinja2
import numpy as np
import pandas as pd
import pytest

from browser import opened
from hawkesbench.reporting import pages
from hawkesbench.reporting.spreadsheets import write_csv

NAMES = ["</script><script>alert(1)</script>", '<a href="x">link</a> &amp; <b>%{x}</b>', "<img src=x onerror=alert(2)>"]
TEMPLATE = """{% extends "page.html" %}{% block title %}{{ name }}{% endblock %}
{% block body %}<div id="plot"></div><div id="table"></div>{% endblock %}
{% block script %}
page.plot("plot", data.names.map((name) => ({ name, y: data.y })), { title: { text: data.names[1] } });
page.table("table", data.table);
{% endblock %}"""


@pytest.fixture
def written(tmp_path, monkeypatch):
    loader = jinja2.ChoiceLoader([jinja2.DictLoader({"mine.html": TEMPLATE}), pages._TEMPLATES.loader])
    monkeypatch.setattr(pages._TEMPLATES, "loader", loader)
    table = pd.DataFrame({"name": NAMES, "size": [10, np.nan, 9.5]})
    data = {"names": NAMES, "y": np.array([1, np.nan, 2]), "table": pages.columns_and_rows(table), "odd": "\ud800"}
    pages.write_page(tmp_path / "page.html", "mine.html", data, name=NAMES[0] + "\ud800")
    return tmp_path / "page.html"


def test_text_stays_text_in_plots_and_tables_that_sort(written):
    assert written.stat().st_size < 2.5e6
    with opened(written) as page:
        assert page.inner_text("h1") == NAMES[0] + r"\ud800"
        assert page.locator(".legendtext").all_text_contents() == NAMES
        assert page.text_content(".gtitle") == NAMES[1]
        assert page.locator("td:first-child").all_text_contents() == NAMES
        assert page.locator("a[href], img, b").count() == 0
        for expected in (["9.5", "10", ""], ["10", "9.5", ""]):
            page.click("th:has-text('size')")
            assert page.locator("td:last-child").all_text_contents() == expected


def test_a_spreadsheet_runs_no_cell(tmp_path):
    cells = pd.Series(["=1+1", "-3", "@x", "a\ud800"], dtype=object)
    write_csv(tmp_path / "t.csv", pd.DataFrame({"text": cells, "number": -1.5}))
    assert (tmp_path / "t.csv").read_text() == "text,number\n'=1+1,-1.5\n-3,-1.5\n'@x,-1.5\na\\ud800,-1.5\n"
