"""Guidelines as HTML that loads nothing and runs nothing."""

from functools import lru_cache

from markdown_it import MarkdownIt


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("http://", "https://", "mailto:"))


_MARKDOWN = _Markdown("js-default", {"html": False, "breaks": True}).disable("image")


@lru_cache(maxsize=256)
def guidelines_html(markdown: str) -> str:
    """HTML in the text is shown as typed, and a picture becomes a link to it."""
    return _MARKDOWN.render(markdown)
