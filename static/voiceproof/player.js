// The call's player. It looks the transcript up afresh each time, since that is replaced while a call is being scored.
(() => {
  const player = document.getElementById("player");
  if (!player || player.dataset.ready) return;
  player.dataset.ready = "yes";
  const audio = player.querySelector("audio");
  const track = player.querySelector(".vp-track");
  const duration = Number(player.dataset.duration);
  const HANDS_OFF_MS = 4000;
  let scrolledAt = -HANDS_OFF_MS;

  const covers = (element, ms) => Number(element.dataset.at) <= ms && ms < Number(element.dataset.until);

  function seek(ms) {
    audio.currentTime = ms / 1000;
    audio.play().catch(() => {});
    show();
  }

  function show() {
    // The browser rounds a time that was asked for, and may land just before the line that was clicked.
    const ms = audio.currentTime * 1000 + 5;
    track.style.setProperty("--played", Math.min(ms / duration, 1));
    for (const line of document.querySelectorAll(".vp-timeline li[data-until]")) {
      const now = covers(line, ms);
      if (now && !line.ariaCurrent && !audio.paused && performance.now() - scrolledAt > HANDS_OFF_MS) {
        line.scrollIntoView({ block: "nearest", behavior: "smooth" });
      }
      if (now || line.ariaCurrent) {
        for (const word of line.querySelectorAll("span[data-at]")) word.classList.toggle("now", now && covers(word, ms));
        line.ariaCurrent = now ? "true" : null;
      }
    }
  }

  function follow() {
    show();
    if (!audio.paused) setTimeout(follow, 50);
  }

  audio.addEventListener("play", follow);
  audio.addEventListener("seeked", show);
  audio.addEventListener("error", () => (player.querySelector(".vp-error").hidden = false));
  for (const kind of ["wheel", "touchmove"]) addEventListener(kind, () => (scrolledAt = performance.now()), { passive: true });
  document.addEventListener("click", (event) => {
    // After a click with the mouse, Space and the arrows work the player.
    if (event.detail && event.target.closest("[data-at], .vp-track") && !event.target.closest("a, details")) audio.focus({ preventScroll: true });
    const marked = event.target.closest("[data-at]");
    if (marked && !event.target.closest("a, details") && getSelection().isCollapsed) {
      seek(Number(marked.dataset.at));
    } else if (track.contains(event.target)) {
      const { left, width } = track.getBoundingClientRect();
      seek(((event.clientX - left) / width) * duration);
    }
  });
})();
