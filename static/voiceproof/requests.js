// What a page sends names the page's team, and the press that it came from. The portal stamps the forms itself;
// this does the same for htmx and fetch, and drops the second half of a double click.
(() => {
  const page = () => document.getElementById("vp-page")?.dataset ?? {};
  const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

  // An address keeps its id until it is answered. Pressing again after that is meant, and is a new press.
  const unanswered = new Map();
  function stamps(method, address) {
    if (!page().team) return {};
    if (method.toUpperCase() !== "POST") return { "X-Team": page().team };
    if (!unanswered.has(address)) unanswered.set(address, newId());
    return { "X-Team": page().team, "X-Press": unanswered.get(address) };
  }

  const plainFetch = window.fetch;
  window.fetch = async (resource, options) => {
    const request = new Request(resource, options);
    if (new URL(request.url).origin !== location.origin) return plainFetch(request);
    for (const [name, value] of Object.entries(stamps(request.method, request.url))) request.headers.set(name, value);
    const response = await plainFetch(request);
    unanswered.delete(request.url);
    return response;
  };

  document.addEventListener("htmx:configRequest", ({ detail }) => Object.assign(detail.headers, stamps(detail.verb, detail.path)));
  document.addEventListener("htmx:beforeOnLoad", ({ detail }) => unanswered.delete(detail.requestConfig.path));

  // A live refresh between two clicks brings a form with another id, so the page keeps to its first one.
  let formPress;
  document.addEventListener("formdata", ({ formData }) => {
    if (formData.has("_press")) formData.set("_press", (formPress ??= formData.get("_press")));
  }, true);
  addEventListener("pageshow", ({ persisted: cameBack }) => {
    if (cameBack) formPress = newId();
  });

  function posts(control) {
    if (control?.matches("[hx-post]")) return true;
    return control?.type === "submit" && (control.formMethod || control.form?.getAttribute("method")) === "post";
  }
  document.addEventListener("click", (event) => {
    if (event.detail < 2 || !posts(event.target.closest("button, input, [hx-post]"))) return;
    event.preventDefault();
    event.stopPropagation();
  }, true);

  // So that a reload or a copied address keeps the team. The front page stays as people bookmark it.
  document.addEventListener("DOMContentLoaded", () => {
    if (!page().path || location.pathname === "/" || location.pathname.startsWith("/t/")) return;
    history.replaceState(history.state, "", page().path + location.search + location.hash);
  });
})();
