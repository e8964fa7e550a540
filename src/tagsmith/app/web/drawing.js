// Markup that the server has already escaped. It is set only when it changes, or a frame would reload.

const shown = new WeakMap();

export default function ({ parentElement, data }) {
  if (shown.get(parentElement) === data.markup) return;
  shown.set(parentElement, data.markup);
  parentElement.innerHTML = data.markup;
}
