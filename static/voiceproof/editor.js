// What the scenario and backend editors share. The draft is the document itself, with values left as typed:
// the server gives them their types, checks them and reads them back.
const CHECK_DELAY_MS = 350;
const UNFINISHED = /^(This is required|Fill this in|Give |Add at least|List at least|Choose |There is nothing to check)/;
const TYPE_HINTS = { date: "tomorrow or 2026-10-14", time: "20:00 or 8pm", boolean: "yes or no" };
const isWithin = (path, outer) => `${path}.`.startsWith(`${outer}.`);
const boxIn = (field) => field?.querySelector("input, textarea") ?? field?.querySelector("select");

function editor(placeOf) {
  const data = parseExactly(document.getElementById("editor-data").textContent);
  const keys = new WeakMap();
  let nextKey = 0, timer, asked = 0, lastSent, saved, lastExtra;

  return combined(matchers, nestedValues, {
    data, draft: data.draft,
    problems: [], sections: [], conflict: null, trouble: "", attempted: false, busy: false, unsaved: false,

    start() {
      saved = JSON.stringify(this.draft);
      this.check();
    },

    changed() {
      clearTimeout(timer);
      timer = setTimeout(() => this.check(), CHECK_DELAY_MS);
    },

    async check() {
      const now = JSON.stringify(this.draft);
      this.unsaved = now !== saved;
      if (now === lastSent) return;
      lastSent = now;
      const turn = ++asked;
      const answer = await this.send("check/");
      if (answer && turn === asked) Object.assign(this, answer);
      if (!answer) lastSent = null;
    },

    async save(extra = {}, overruled = []) {
      lastExtra = extra;
      this.busy = this.attempted = true;
      clearTimeout(timer);
      [lastSent, asked] = [JSON.stringify(this.draft), asked + 1];
      const answer = await this.send("save/", { ...this.extra?.(), ...extra }, overruled);
      if (answer?.go) {
        saved = JSON.stringify(this.draft);
        return location.assign(answer.go);
      }
      Object.assign(this, { conflict: null, ...answer, busy: false });
      if (answer?.problems.length) this.reveal(answer.problems[0]);
    },

    overwrite() {
      this.save(lastExtra, this.conflict.keys);
    },

    send(action, extra = {}, overruled = []) {
      return this.post(action, JSON.stringify({ draft: this.draft, pk: data.pk, base: data.base, overruled, extra }));
    },

    post(action, body) {
      return this.request("POST", action, body);
    },

    async request(method, action, body) {
      // From the cookie, because signing in again in another tab changes the token.
      const headers = { "X-CSRFToken": document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1] };
      try {
        const response = await fetch(data.url + action, { method, headers, body });
        if (response.ok && !response.redirected) {
          this.trouble = "";
          return parseExactly(await response.text());
        }
        const signedOut = response.redirected || response.status === 403;
        this.trouble = signedOut
          ? "You are signed out, or may not do this. Sign in from another tab, then try again here. Your work is kept."
          : `The portal answered ${response.status}${response.status === 400 ? ": this may be over 20 MB" : ""}. Your work is kept.`;
      } catch {
        this.trouble = "The portal cannot be reached. Your work is kept: leave this tab open, and try again.";
      }
    },

    warnIfUnsaved(event) {
      if (JSON.stringify(this.draft) !== saved) event.preventDefault();
    },

    // Until the first try at saving, a field that is merely still empty is not marked.
    problemAt(path, only = false, except = []) {
      const isBelow = (each) => isWithin(each.path, path) && !except.some((other) => isWithin(each.path, other));
      const here = (each) => each.path === path || (!only && isBelow(each));
      return this.problems.find((each) => here(each) && (this.attempted || !UNFINISHED.test(each.message)))?.message;
    },

    worded({ path, message }) {
      const field = this.fieldAt(path), box = boxIn(field);
      const label = UNFINISHED.test(message) && (field?.dataset.label ?? box?.ariaLabel ?? box?.closest("label")?.firstChild.textContent.trim());
      const row = path.match(/\.rows\.(\d+)/);
      const place = [...new Set([placeOf(path, this.draft), row && `row ${Number(row[1]) + 1}`, label])].filter(Boolean);
      return place.length ? `${place.join(", ")}: ${message}` : message;
    },

    fieldAt(path) {
      const marks = [...document.querySelectorAll("[data-path]")].filter((mark) => isWithin(path, mark.dataset.path));
      return marks.sort((a, b) => b.dataset.path.length - a.dataset.path.length)[0]?.parentElement;
    },

    reveal({ path }) {
      const field = this.fieldAt(path);
      for (const fold of document.querySelectorAll(".vp-editor details")) if (fold.contains(field ?? null)) fold.open = true;
      field?.scrollIntoView({ block: "center" });
      boxIn(field)?.focus({ preventScroll: true });
    },

    // A menu that acts on what is picked, and then shows its title again.
    picked(menu) {
      const { value } = menu;
      menu.value = "";
      return value;
    },

    keyOf(item) {
      if (!keys.has(item)) keys.set(item, nextKey++);
      return keys.get(item);
    },

    // A box that is being typed in is left alone, or tidying would fight the typist.
    show(box, text) {
      if (document.activeElement !== box) box.value = text;
    },

    textOf(value) {
      if (value == null || value.$blank) return "";
      return typeof value === "object" ? (value.$date ?? JSON.stringify(value)) : String(value);
    },

    put(holder, key, text) {
      if (text === "") delete holder[key];
      else holder[key] = text;
    },

    split: (text) => (text ? text.split(/(?<!\d),\s*|,(?!\d{3}\b)\s*/) : []),
    listFor: (field) => ({ date: "days", boolean: "yes-no" })[field.type],
    hintFor: (field) => field.choices?.join(" or ") || TYPE_HINTS[field.type] || "",

    offered(names, chosen, suffix) {
      const own = (chosen ?? "").slice(0, suffix ? -suffix.length : undefined);
      return [...new Set([...names, own])].filter(Boolean);
    },

    pairsText(pairs, prose) {
      return Object.entries(pairs).map(([name, value]) => (name === prose ? "" : `${name}: `) + this.textOf(value)).join("\n");
    },

    // Lines that are not "name: value", or whose name is taken, stay as typed under `prose`.
    // A value that was not touched keeps its type.
    pairsFrom(text, before, prose) {
      const pairs = new Map(), others = [];
      for (const line of text.split("\n").filter((each) => each.trim())) {
        const [, name, value] = line.match(/^([\p{L}\d_-]+): (.*)$/u) ?? [];
        if (name && ![prose, "today"].includes(name) && !pairs.has(name)) pairs.set(name, this.textOf(before[name]) === value ? before[name] : value);
        else others.push(line);
      }
      return Object.fromEntries(others.length ? [...pairs, [prose, others.join("\n")]] : pairs);
    },
  });
}

// Spreading would freeze the getters.
function combined(...parts) {
  return Object.defineProperties({}, Object.assign({}, ...parts.map(Object.getOwnPropertyDescriptors)));
}
