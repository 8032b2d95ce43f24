"""A page's forms and links, as a browser with no scripts would use them."""

from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import urljoin


@dataclass
class Form:
    method: str
    action: str
    hidden: dict = field(default_factory=dict)
    filled: dict = field(default_factory=dict)

    def send(self, client, **typed):
        return client.post(self.action, {**self.hidden, **typed})


class Page(HTMLParser):
    def __init__(self, response):
        super().__init__()
        self.address, self.forms, self.addresses = response.request["PATH_INFO"], [], []
        self.select = self.textarea = None
        self.feed(response.text)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            self.forms.append(Form(given.get("method", "get").lower(), urljoin(self.address, given.get("action"))))
            self.addresses.append(self.forms[-1].action)
        elif tag == "input" and given.get("type") == "hidden" and "name" in given and self.forms:
            self.forms[-1].hidden[given["name"]] = given.get("value", "")
        elif self.forms:
            self._read_box(tag, given, self.forms[-1].filled)
        for name in ("formaction", "hx-get", "hx-post", *["href"] * (tag == "a")):
            if name in given and not given[name].startswith("#"):
                self.addresses.append(urljoin(self.address, given[name]))

    def _read_box(self, tag, given, filled):
        name, kind = None if "disabled" in given else given.get("name"), given.get("type")
        if tag == "select":
            self.select = name
        elif tag == "option" and self.select and (self.select not in filled or "selected" in given):
            filled[self.select] = given.get("value", "")
        elif tag == "textarea" and name:
            self.textarea, filled[name] = name, ""
        elif tag == "input" and name and kind in ("checkbox", "radio"):
            if "checked" in given:
                filled.setdefault(name, []).append(given.get("value", "on"))
        elif tag == "input" and name and kind not in ("submit", "file"):
            filled[name] = given.get("value", "")

    def handle_data(self, data):
        if self.textarea:
            self.forms[-1].filled[self.textarea] += data.replace("\n", "\r\n")

    def handle_endtag(self, tag):
        self.textarea = None


def main_form(response):
    """All that the page's largest form would send if it were left as it is."""
    return max((form.hidden | form.filled for form in Page(response).forms if form.method == "post"), key=len)


def form_on(response):
    """The first that posts, other than signing out."""
    return next(form for form in Page(response).forms if form.method == "post" and "logout" not in form.action)
