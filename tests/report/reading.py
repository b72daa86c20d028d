"""Each report as its reader gets it."""

import io
from html.parser import HTMLParser

from cmarkgfm import github_flavored_markdown_to_html
from cmarkgfm.cmark import Options
from rich.console import Console

from rca.report import html, markdown, terminal


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.elements, self.text, self.outside_code = [], "", ""
        self._in = None
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))
        self._in = tag

    def handle_endtag(self, tag):
        self._in = None

    def handle_data(self, data):
        if self._in != "style":
            self.text += data
            self.outside_code += " " if self._in == "code" else data

    @property
    def tags(self):
        return [tag for tag, _ in self.elements]

    def values(self, attribute):
        return [attrs[attribute] for _, attrs in self.elements if attribute in attrs]


def from_markdown(text):
    """Through GitHub's own parser, with raw HTML let through so that it would be seen."""
    return Page(github_flavored_markdown_to_html(text, Options.CMARK_OPT_UNSAFE))


def console(width=80, **options):
    return Console(file=io.StringIO(), width=width, **options)


def screen(state, folder=None, width=80):
    output = console(width)
    terminal.show(state, output, folder)
    return output.file.getvalue()


def in_terminal(state):
    return " ".join(screen(state).split())


def in_ticket(state):
    return " ".join(from_markdown(markdown.render(state)).text.split())


def in_browser(state):
    return " ".join(Page(html.render(state)).text.split())
