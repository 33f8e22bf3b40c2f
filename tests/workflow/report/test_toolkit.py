from report import pandoc
from report.toolkit import escape_markdown


def test_escaped_markdown_renders_literally():
    text = "<b>$x$ *a* [b](c) @d `e` \\f {#g} &amp;"
    assert (
        pandoc.convert_text(escape_markdown(text), "--from=markdown", "--to=plain").strip() == text
    )
