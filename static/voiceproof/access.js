// Unfold's frame has no main landmark, and its menus answer only to the mouse. Mending them here, and not in copies
// of its templates, lets it be upgraded.
document.addEventListener("DOMContentLoaded", () => {
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const set = (element, attributes) => Object.entries(attributes).forEach(([name, value]) => element?.setAttribute(name, value));
  const stops = (root) => all("a[href], button, input, select, textarea, summary, [role=button]", root).filter((each) => each.offsetParent);
  const clicking = (words) => `[x-on\\:click*="${words}"]`;

  set(document.getElementById("main") ?? document.getElementById("page"), { role: "main", tabindex: -1 });
  // An icon is a word in a special font, and would be read out.
  all(".material-symbols-outlined:not([aria-label], [x-on\\:click])").forEach((icon) => set(icon, { "aria-hidden": true }));
  // SimpleBar makes every list a tab stop and a landmark, though its links scroll it already.
  addEventListener("load", () => all(".simplebar-content-wrapper").forEach((area) => {
    ["role", "aria-label"].forEach((name) => area.removeAttribute(name));
    if (area.querySelector("a[href]")) area.tabIndex = -1;
  }));
  all("#changelist-filter h3").forEach((heading) => set(heading, { "aria-level": 2 }));

  const NAMES = {
    "#nav-sidebar-inner": "Pages",
    "#nav-sidebar a:has(> .material-symbols-outlined:only-child)": "Home",
    "nav[x-show=openUserLinks]": "Account",
    "#searchbar, #searchbar-submit": "Search",
    [`#main ${clicking("sidebarDesktopOpen")}`]: "Show or hide the menu",
    [`#main ${clicking("sidebarMobileOpen")}`]: "Menu",
    [`#nav-sidebar ${clicking("sidebarMobileOpen")}`]: "Close the menu",
    [`a${clicking("openTheme")}`]: "Theme",
  };
  for (const [selector, name] of Object.entries(NAMES)) all(selector).forEach((each) => set(each, { "aria-label": name }));

  for (const control of all(`a[x-on\\:click]:not([href]), span${clicking("sidebar")}, div${clicking("openUserLinks")}`)) {
    set(control, { role: "button", tabindex: 0 });
    control.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      control.click();
    });
  }

  // Each panel is far from its button in the page's order, so focus is carried in, and back on Escape.
  const PANELS = { sidebarMobileOpen: "#nav-sidebar", openUserLinks: "nav[x-show=openUserLinks]", filterOpen: "#changelist-filter", openTheme: "nav[x-show=openTheme]" };
  for (const [flag, selector] of Object.entries(PANELS)) {
    const panel = document.querySelector(selector);
    const button = all(`[role=button]${clicking(flag)}`).find((each) => !panel?.contains(each));
    if (!panel || !button) continue;
    const state = Alpine.$data(button);
    Alpine.effect(() => {
      set(button, { "aria-expanded": !!state[flag] });
      if (state[flag]) setTimeout(() => stops(panel)[0]?.focus(), 100); // once Alpine has shown it
      else if (panel.contains(document.activeElement)) button.focus();
    });
    panel.addEventListener("keydown", (event) => event.key === "Escape" && (state[flag] = false));
    // What it covers must not take the focus unseen.
    panel.addEventListener("focusout", ({ relatedTarget: next }) => {
      if (next && next !== button && !panel.contains(next)) state[flag] = false;
    });
  }

  // These lists act as soon as they change, which an arrow key would do at every option that it passed.
  document.addEventListener("keydown", (event) => {
    if (!["ArrowDown", "ArrowUp"].includes(event.key) || !event.target.matches("select[\\@change], form[\\@change] select")) return;
    if (!event.target.showPicker) return;
    event.preventDefault();
    event.target.showPicker();
  });

  const letKeysScroll = () => all(".vp-scroll, .vp-raw").forEach((area) => {
    if (area.scrollWidth > area.clientWidth || area.scrollHeight > area.clientHeight) area.tabIndex = 0;
  });
  new ResizeObserver(letKeysScroll).observe(document.body);

  // A part that refreshes itself would drop the focus each time.
  let held = null;
  document.addEventListener("htmx:beforeSwap", ({ detail: { target } }) => {
    held = target.id && target.contains(document.activeElement) ? { id: target.id, html: document.activeElement.outerHTML } : null;
  });
  document.addEventListener("htmx:afterSettle", () => {
    letKeysScroll();
    const part = held && document.activeElement === document.body && document.getElementById(held.id);
    if (part) stops(part).find((each) => each.outerHTML === held.html)?.focus({ preventScroll: true });
  });
});
