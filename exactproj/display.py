"""Rich display in notebooks, loaded only when a notebook asks for it."""

from importlib import import_module


class Displayed:
    def _repr_html_(self) -> str | None:
        html: str | None = import_module("exactproj.book.notebook").html(self)
        return html
