import io
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import matplotlib.image
import numpy as np
import pandas as pd
import pytest

import gsib
from gsib.analysis.findings import format_data_advice

RNG = np.random.default_rng(0)
HOSTILE_NAMES = ["=1+1", "<script>x</script>", "$\\oops$", "東京\x1b", "w" * 300]
STATES = np.repeat(RNG.integers(3, size=60), 8)


def save_result(tmp_path_factory, result):
    directory = result.save(tmp_path_factory.mktemp("page"))
    return result, directory, (directory / "report.html").read_text()


def get_text(page):
    return " ".join(re.sub("<style.*</style>|<[^>]+>", "", page, flags=re.S).split())


@pytest.fixture(scope="module")
def table_page(tmp_path_factory):
    """Two blocks of sites, the first of which is almost all one site."""
    counts = np.repeat([[9, 1], [1, 9]], [2, 78], axis=0).repeat(5, axis=1)
    counts[0] = np.eye(10, dtype=int)[0]
    counts[1] *= 80
    sites = pd.Index([f"r{index}" for index in range(80)], name="site")
    species = pd.Index([*HOSTILE_NAMES, *"abcde"], name="species")
    result = gsib.analyze(pd.DataFrame(counts, sites, species), 2, independent=True)
    return save_result(tmp_path_factory, result)


@pytest.fixture(scope="module")
def recording_page(tmp_path_factory):
    frame = pd.DataFrame(RNG.normal(size=(len(STATES), 5)), columns=[*"abc", "vx", "$<b>$"])
    frame[["b", "vx"]] += 8 * STATES[:, None]
    return save_result(tmp_path_factory, gsib.analyze(frame, 3, x="a:c", y="4:5"))


def test_page_answer_names_variables_and_matching_fraction(table_page):
    result, _, page = table_page
    answer = get_text(re.search('class="answer">(.*?)</div>', page, re.S)[1])
    assert re.match(r"There is a \w+ link between site and species\.", answer)
    # Nine counts in ten lie in the diagonal blocks.
    assert re.search(r"(89|90|91)% of the held-out observations .*\(95% interval", answer)
    assert not re.search("nats|compression", answer)
    assert get_text(page).count(format_data_advice(result.summary)) == 1


def test_page_dominant_member_and_leading_pair_are_named(table_page):
    text = get_text(table_page[2])
    assert re.search(r"One value of site, r1, carries (49|50|51)% of the link", text)
    assert "The largest excess is r1 with" in text
    assert "3,601 observations, where chance gives" in text


def test_page_lists_every_member_with_count_and_marks_rare_ones(table_page):
    members = re.findall(r'"member( rare)?"><bdi>(r\d+)</bdi> <small>([\d,]+)', table_page[2])
    expected = {f"r{index}": "50" for index in range(80)} | {"r0": "1", "r1": "4,000"}
    assert {name: count for _, name, count in members} == expected
    assert [name for is_rare, name, _ in members if is_rare] == ["r0"]


def test_page_partner_links_name_variable_and_member(table_page):
    partners = re.findall(r'Partners:\s*<a href="#(\w+)">(.*?)</a>', table_page[2])
    assert sorted(target for target, _ in partners) == ["x0", "x1", "y0", "y1"]
    assert any(get_text(label).startswith("site: r1, ") for _, label in partners)


def test_page_and_chart_keep_hostile_names_as_text(table_page):
    _, directory, page = table_page
    tags = set()
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.add(tag)
    parser.feed(page)
    assert "script" not in tags
    assert "&lt;script&gt;" in page
    assert not re.search("https?:", page)
    chart = ElementTree.parse(directory / "report-clusters.svg").getroot()
    assert "=1+1, <script>x" in "".join(chart.itertext())


def test_page_recording_plots_features_and_states(recording_page):
    directory = recording_page[1]
    labels = list(ElementTree.parse(directory / "report-data.svg").getroot().itertext())
    assert {"direction 1 (rises with b)", "vx", "$<b>$"} <= set(labels)
    assert "row, in order of time" in (directory / "report-states.svg").read_text()


def test_page_one_feature_against_categories_plots_one_histogram(tmp_path_factory):
    frame = pd.DataFrame({"size": RNG.normal(8 * STATES), "kind": np.array([*"uvw"])[STATES]})
    result = gsib.analyze(frame.sample(frac=1, random_state=0), 3, x="size", y="kind")
    directory = save_result(tmp_path_factory, result)[1]
    chart = (directory / "report-data.svg").read_text()
    assert (chart.count('id="axes_'), ">rows<" in chart) == (1, True)
    assert not (directory / "report-states.svg").exists()


def test_page_without_structure_shows_no_clusters(tmp_path_factory):
    _, directory, page = save_result(tmp_path_factory, gsib.analyze(np.full((6, 6), 20)))
    assert "No link was found" in page
    assert "Clusters of" not in page
    assert not list(directory.glob("report-*"))


@pytest.mark.parametrize(("fixture", "image_count"), [("table_page", 2), ("recording_page", 4)])
def test_page_alone_in_browser_fits_and_has_no_dead_links(
    request, inspect_page, fixture, image_count
):
    directory = request.getfixturevalue(fixture)[1]
    for report in inspect_page(directory / "report.html").values():
        assert (report["overflow"], report["image_count"]) == (0, image_count)
        assert report["dead_links"] == report["broken_images"] == []


def test_charts_are_vector_and_render_outside_browser(recording_page, render_svg):
    directory = recording_page[1]
    paths = list(directory.glob("*.svg"))
    assert len(paths) == 4
    assert not any("<image" in path.read_text() for path in paths)
    for image in [*map(render_svg, paths), (directory / "report-clusters.png").read_bytes()]:
        pixels = matplotlib.image.imread(io.BytesIO(image))[..., :3]
        assert (np.ptp(pixels, axis=2) > 0.2).mean() > 0.002  # coloured marks, not only axes
