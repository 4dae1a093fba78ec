// Each has its own tooltip, and a name hidden in one legend stays visible in the others.
document.querySelectorAll(".parts > section").forEach((host) => enhanceCharts(host));

// Empty cells go last in either direction.
function sortBy(header, descending) {
  const rows = [...header.closest("table").tBodies[0].rows];
  const value = (row) => row.cells[header.cellIndex].dataset.value;
  const names = rows[0].cells[header.cellIndex].matches("th");
  const number = (text) => Number(text.replace("inf", "Infinity"));
  const order = (a, b) => (names ? a.localeCompare(b) : number(a) - number(b)) * (descending ? -1 : 1);
  rows.sort((a, b) => !value(a) - !value(b) || order(value(a), value(b)));
  rows[0].parentElement.append(...rows);
  for (const each of header.parentElement.cells) each.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", descending ? "descending" : "ascending");
}

for (const button of document.querySelectorAll("thead button")) {
  const header = button.parentElement;
  button.addEventListener("click", () => {
    const now = header.getAttribute("aria-sort");
    sortBy(header, now ? now === "ascending" : "descending" in button.dataset);
  });
}

// The arrow keys step through what a pointer would find in tooltips.
const readout = document.getElementById("readout");
for (const area of document.querySelectorAll(":is(.chart, .scroll):has([data-tip])")) {
  const mark = (target) => {
    area.querySelector(".current")?.classList.remove("current");
    target?.classList.add("current");
    target?.scrollIntoView({ block: "nearest", inline: "nearest" });
    readout.textContent = target ? JSON.parse(target.dataset.tip).join(" · ") : "";
  };
  area.addEventListener("blur", () => mark());
  area.addEventListener("keydown", (event) => {
    const across = area.querySelector("tbody tr")?.querySelectorAll("td").length ?? 1;
    const step = { ArrowRight: 1, ArrowLeft: -1, ArrowDown: across, ArrowUp: -across }[event.key];
    if (!step || event.target !== area) return;
    event.preventDefault();
    const targets = [...area.querySelectorAll("[data-tip]:not(.depbench-hidden)")];
    const now = targets.indexOf(area.querySelector(".current"));
    mark(now < 0 ? targets[0] : (targets[now + step] ?? targets[now]));
  });
}
