// The result of a try or a test is for the settings that were sent. It goes when they change, or when another try begins.
// A button asks for this with `data-try`. Its hx-target is where the result is shown.
document.addEventListener("DOMContentLoaded", () => {
  for (const button of document.querySelectorAll("[data-try]")) {
    const result = document.querySelector(button.getAttribute("hx-target"));
    const fail = (text) => result.replaceChildren(Object.assign(document.createElement("p"), { className: "vp-note bad", textContent: text }));

    button.form.addEventListener("input", () => {
      htmx.trigger(button, "htmx:abort");
      result.replaceChildren();
    });
    button.addEventListener("htmx:beforeRequest", () => result.replaceChildren());
    button.addEventListener("htmx:afterRequest", ({ detail }) => {
      result.scrollIntoView({ block: "center" });
      // A page that can bring a try back after a reload finds it by this part of the address.
      const task = detail.xhr.getResponseHeader("X-Task");
      if (!task) return;
      const address = new URL(location);
      address.searchParams.set("task", task);
      history.replaceState(history.state, "", address);
    });
    button.addEventListener("htmx:sendError", () => fail("Nothing was tried: the portal cannot be reached."));
    button.addEventListener("htmx:responseError", ({ detail }) => fail(`There is no result: the portal answered ${detail.xhr.status}.`));
  }
});
