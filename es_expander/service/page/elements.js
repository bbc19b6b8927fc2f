// Text from users and documents is only ever appended as text, never parsed as markup.

export const $ = (id) => document.getElementById(id);

export const counted = (number, one, many = `${one}s`) => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

/** Shows a row for each item. One that stays keeps its buttons, and so the focus. */
export function showRows(list, items, keyOf, aboutOf, actionsOf) {
  const focused = document.activeElement, old = new Map([...list.children].map((row) => [row.dataset.key, row]));
  const place = [...list.children].findIndex((row) => row.contains(focused));
  const rows = items.map((item) => {
    const key = JSON.stringify(keyOf(item)), content = JSON.stringify(item);
    const row = old.get(key) ?? element("li", { tabIndex: -1 }, element("div", { className: "about" }), actionsOf(item));
    if (row.dataset.content !== content) row.firstChild.replaceChildren(...aboutOf(item).filter(Boolean));
    Object.assign(row.dataset, { key, content });
    return row;
  });
  for (const row of old.values()) if (!rows.includes(row)) row.remove();
  rows.forEach((row, at) => list.children[at] === row || list.insertBefore(row, list.children[at] ?? null));
  // In place of a button that went, the next row gets the focus. A second Enter then decides nothing.
  if (place >= 0) (focused.isConnected ? focused : rows[place] ?? rows.at(-1) ?? $("main")).focus();
}

/** Buttons that turn the pages of a long list. */
export class Pager {
  skip = 0;

  constructor(box, list, show) {
    const button = (label, step) => element("button", {
      onclick: async () => {
        this.skip = Math.max(0, this.skip + step * this.size);
        await show();
        list.firstChild?.focus();
      },
    }, label);
    box.append(this.previous = button("Previous", -1), this.next = button("Next", 1));
  }

  /** Returns false if the list has shrunk from under this page, and then turns back. */
  fits({ total, size }) {
    const last = Math.max(0, Math.ceil(total / size) - 1) * size, fits = this.skip <= last;
    Object.assign(this, { size, skip: Math.min(this.skip, last) });
    this.previous.hidden = this.skip === 0;
    this.next.hidden = this.skip === last;
    return fits;
  }
}
