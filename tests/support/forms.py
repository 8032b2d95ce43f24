"""A page's forms and links, as a browser with no scripts would use them."""

from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import urljoin


@dataclass
class Form:
    method: str
    action: str
    hidden: dict = field(default_factory=dict)

    def send(self, client, **typed):
        return client.post(self.action, {**self.hidden, **typed})


class Page(HTMLParser):
    def __init__(self, response):
        super().__init__()
        self.address, self.forms, self.addresses = response.request["PATH_INFO"], [], []
        self.feed(response.text)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            self.forms.append(Form(given.get("method", "get").lower(), urljoin(self.address, given.get("action"))))
            self.addresses.append(self.forms[-1].action)
        elif tag == "input" and given.get("type") == "hidden" and "name" in given and self.forms:
            self.forms[-1].hidden[given["name"]] = given.get("value", "")
        for name in ("formaction", "hx-get", "hx-post", *["href"] * (tag == "a")):
            if name in given and not given[name].startswith("#"):
                self.addresses.append(urljoin(self.address, given[name]))


def form_on(response):
    """The first that posts, other than signing out."""
    return next(form for form in Page(response).forms if form.method == "post" and "logout" not in form.action)
