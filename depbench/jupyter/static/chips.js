// A row of buttons, of which one (tabs) or several are chosen.
function render({ model, el }) {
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

  function chip({ value, label, hint, colour }) {
    const made = button(label, "depbench-chip", () => {
      const chosen = model.get("value");
      if (!several()) return choose(value);
      choose(chosen.includes(value) ? chosen.filter((each) => each !== value) : [...chosen, value]);
    });
    made.title = hint;
    made.value = value;
    if (colour) made.style.setProperty("--colour", colour);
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
    if (model.get("bulk") && options.length > 3) {
      el.append(button("all", "depbench-link", () => choose(options.map((each) => each.value))));
      el.append(button("none", "depbench-link", () => choose([])));
    }
    mark();
  }

  model.on("change:options", build);
  model.on("change:value", mark);
  build();
}

export default { render };
