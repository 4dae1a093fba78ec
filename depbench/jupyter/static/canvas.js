// Shows a chart or a table, passes clicks to Python, and saves the files that Python sends back.
function render({ model, el, on }) {
  const WIDTH_STEP = 25;
  const host = document.createElement("div");
  const downloads = document.createElement("div");
  const view = Math.random().toString(36); // A widget can be on screen twice; only one may save.
  el.classList.add("depbench-canvas", "tex2jax_ignore", "mathjax_ignore");
  downloads.className = "depbench-downloads";
  el.append(downloads, host);
  enhanceCharts(host, (series) => model.send({ toggle: series }));

  // Replacing a point between the press and the release would swallow the click.
  let pressed = false;
  let shown;
  function paint() {
    if (pressed || shown === model.get("html")) return;
    const scrolled = [...host.querySelectorAll(".depbench-table")].map((each) => each.scrollTop);
    host.innerHTML = shown = model.get("html");
    host.querySelectorAll(".depbench-table").forEach((each, at) => (each.scrollTop = scrolled[at]));
  }
  function release() {
    pressed = false;
    setTimeout(paint);
  }
  host.addEventListener("pointerdown", () => (pressed = true));
  for (const name of ["pointerup", "pointercancel", "pointerleave"]) {
    host.addEventListener(name, release);
  }
  host.addEventListener("depbench-click", (event) => model.send({ click: event.detail }));
  host.addEventListener("click", async ({ target }) => {
    if (!target.matches(".depbench-copy")) return;
    const code = target.nextElementSibling;
    getSelection().selectAllChildren(code); // Without https there is no clipboard, only Ctrl-C.
    await navigator.clipboard?.writeText(code.textContent);
    target.textContent = navigator.clipboard ? "Copied" : "Selected";
  });

  function offer() {
    const buttons = model.get("formats").map((format) => {
      const button = document.createElement("button");
      button.textContent = format.toUpperCase();
      button.title = `Download as ${button.textContent}`;
      button.onclick = () => model.send({ download: format, view });
      return button;
    });
    downloads.replaceChildren(...buttons);
  }
  function reveal() {
    const inUse = el.closest(".depbench-panel")?.matches(":hover, :focus-within");
    if (inUse) el.scrollIntoView({ block: "nearest", behavior: "smooth" });
  }
  on("msg:custom", (message, buffers) => {
    if (message.reveal) return setTimeout(reveal);
    if (message.view !== view) return;
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob(buffers));
    link.download = message.name;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  });

  // In steps, so that dragging the window's edge asks for few redraws.
  let reported;
  function report() {
    const width = WIDTH_STEP * Math.floor(el.clientWidth / WIDTH_STEP);
    if (width && width !== reported) model.send({ width: (reported = width) });
  }
  if (model.get("measures")) new ResizeObserver(report).observe(el);

  on("change:html", paint);
  on("change:formats", offer);
  paint();
  offer();
}
