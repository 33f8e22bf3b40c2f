def test_inspect_page_faulty_page_reports_each_fault(tmp_path, inspect_page):
    (path := tmp_path / "page.html").write_text(
        '<!doctype html><body style="margin: 0"><p id="top" style="width: 400px">text</p>'
        '<img src="absent.png" alt="chart"><a href="#top"></a><a href="#end"></a><a href="a.csv">'
    )
    reports = inspect_page(path)
    assert (reports[360]["overflow"], reports[1280]["overflow"]) == (40, 0)
    assert reports[360]["broken_images"] == ["chart"]
    assert reports[360]["dead_links"] == ["#end", "a.csv"]
