// A part of a page that refreshes itself keeps the forms that are being filled in, and the sections that were opened.
(() => {
  const all = (selector, root) => [...root.querySelectorAll(selector)];
  const refreshesItself = (element) => element?.matches("[hx-trigger^=every]");
  const actionOf = (form) => form.getAttribute("action");
  const titleOf = (section) => section.querySelector("summary")?.textContent;
  let isComposing = false;

  document.addEventListener("input", ({ target }) => target.form?.setAttribute("data-edited", ""));
  document.addEventListener("compositionstart", () => (isComposing = true));
  document.addEventListener("compositionend", () => (isComposing = false));

  document.addEventListener("htmx:beforeSwap", ({ detail }) => {
    const part = detail.target;
    if (!refreshesItself(detail.requestConfig.elt)) return;
    // Neither a half-composed character nor an open list can be put back, so they wait for the next refresh.
    const isChoosing = CSS.supports("selector(:open)") && part.querySelector("select:open");
    if (isChoosing || (isComposing && part.contains(document.activeElement))) {
      detail.shouldSwap = false;
      return;
    }
    const focused = document.activeElement;
    const isInUse = (form) => form.hasAttribute("data-edited") || (focused.form === form && !focused.matches("button"));
    const forms = all("form", part).filter(isInUse);
    const opened = all("details[open]", part).map(titleOf);
    // htmx swaps as soon as this event has been handled, so this runs before any further key is pressed.
    queueMicrotask(() => putBack(document.getElementById(part.id), forms, opened, focused));
  });

  function putBack(part, forms, opened, focused) {
    if (!part) return;
    for (const form of forms) {
      const fresh = all("form", part).find((each) => actionOf(each) === actionOf(form));
      if (fresh && fresh !== form) fresh.replaceWith(form);
    }
    for (const section of all("details", part)) {
      if (opened.includes(titleOf(section)) || forms.some((form) => section.contains(form))) section.open = true;
    }
    if (part.contains(focused)) focused.focus({ preventScroll: true });
  }
})();
