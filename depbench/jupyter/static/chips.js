// A row of buttons, of which one (tabs) or several are chosen.
function render({ model, el, on }) {
  const several = () => Array.isArray(model.get("value"));
  el.classList.add(several() ? "depbench-chips" : "depbench-tabs");

  function choose(value) {
    model.set("value", value);
    model.save_changes();
  }

  function button(text, className, onclick) {
    const properties = { textContent: text, className, onclick };
    return Object.assign(document.createElement("button"), properties);
  }

  function chip([label, value]) {
    const made = button(label, "depbench-chip", () => {
      const chosen = model.get("value");
      if (!several()) return choose(value);
      choose(chosen.includes(value) ? chosen.filter((each) => each !== value) : [...chosen, value]);
    });
    made.title = model.get("hints")[value] ?? "";
    made.value = value;
    made.style.setProperty("--colour", model.get("colours")[value] ?? "");
    return made;
  }

  function mark() {
    const chosen = [model.get("value")].flat();
    for (const each of el.querySelectorAll(".depbench-chip")) {
      each.setAttribute("aria-pressed", chosen.includes(each.value));
    }
  }

  function build() {
    const options = model.get("options");
    el.replaceChildren(...options.map(chip));
    if (several() && model.get("bulk") && options.length > 3) {
      el.append(button("all", "depbench-link", () => choose(options.map((each) => each[1]))));
      el.append(button("none", "depbench-link", () => choose([])));
    }
    mark();
  }

  for (const name of ["options", "hints", "colours"]) on(`change:${name}`, build);
  on("change:value", mark);
  build();
}
