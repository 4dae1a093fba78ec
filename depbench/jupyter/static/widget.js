// Calls `render` with the model of the box that holds this view. anywidget's own model is not
// used, because it drops every update for good if it took more than two seconds to start.
export default {
  async render({ model, el }) {
    const box = await model.widget_manager.get_model(model.get("box"));
    const listeners = [];
    function on(event, listener) {
      listeners.push([event, listener]);
      box.on(event, listener);
    }
    render({ model: box, el, on });
    return () => listeners.forEach((each) => box.off(...each));
  },
};
