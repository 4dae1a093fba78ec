// Gives tooltips, legend toggling and clicks to the charts inside `host`, now or later.
// A click on a point sends a bubbling "depbench-click" event, whose detail names the point.
// Hidden series stay hidden when a chart is replaced, so call this once for each host.
// With `onToggle`, a click on a legend hides nothing here, and passes the series to it instead.
function enhanceCharts(host, onToggle) {
  const MOST_LINES = 16;
  const hidden = new Set();
  const tooltip = document.createElement("div");
  tooltip.className = "depbench-tooltip";
  host.classList.add("depbench-charts");

  const keyAt = (event) => event.target.closest?.("[data-key]")?.dataset.key;

  function paint(focus) {
    for (const part of host.querySelectorAll("svg [data-series], [data-key]")) {
      const name = part.dataset.series ?? part.dataset.key;
      const dimmed = focus !== undefined && name !== focus && !hidden.has(focus);
      part.classList.toggle("depbench-hidden", hidden.has(name));
      part.classList.toggle("depbench-dimmed", dimmed && "series" in part.dataset);
      if (part.hasAttribute("role")) part.setAttribute("aria-pressed", !hidden.has(name));
    }
  }

  function toggle(name) {
    if (onToggle) return onToggle(name);
    if (!hidden.delete(name)) hidden.add(name);
    paint();
  }

  // Curves often meet, so the tooltip lists every target under the pointer.
  function showTooltip(event) {
    const under = host.getRootNode().elementsFromPoint(event.clientX, event.clientY);
    const tips = under.reverse().filter((each) => each.dataset?.tip && host.contains(each));
    const lines = [...new Set(tips.flatMap((each) => JSON.parse(each.dataset.tip)))];
    if (!lines.length) return tooltip.remove();
    const more = lines.length > MOST_LINES ? ["…"] : [];
    tooltip.textContent = [...lines.slice(0, MOST_LINES), ...more].join("\n");
    if (!tooltip.isConnected) host.append(tooltip);
    const frame = host.getBoundingClientRect();
    const place = (at, size, room) => Math.max(0, at + 14 + size > room ? at - 14 - size : at + 14);
    tooltip.style.left = "0";
    tooltip.style.top = `${place(event.clientY - frame.top, tooltip.offsetHeight, frame.height)}px`;
    const left = place(event.clientX - frame.left, tooltip.offsetWidth, frame.width);
    tooltip.style.left = `${host.scrollLeft + left}px`;
  }

  host.addEventListener("pointermove", showTooltip);
  host.addEventListener("pointerover", (event) => paint(keyAt(event)));
  host.addEventListener("pointerleave", () => {
    tooltip.remove();
    paint();
  });
  host.addEventListener("click", (event) => {
    if (keyAt(event) !== undefined) return toggle(keyAt(event));
    showTooltip(event); // A touch screen has no hovering.
    const point = event.target.dataset?.click;
    if (!point) return;
    const options = { detail: JSON.parse(point), bubbles: true, composed: true };
    event.target.dispatchEvent(new CustomEvent("depbench-click", options));
  });
  host.addEventListener("keydown", (event) => {
    if (keyAt(event) === undefined || !["Enter", " "].includes(event.key)) return;
    event.preventDefault();
    toggle(keyAt(event));
  });
  new MutationObserver(() => hidden.size && paint()).observe(host, { childList: true });
}
