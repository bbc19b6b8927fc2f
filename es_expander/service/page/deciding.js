// Saves decisions one after another, so that no click is lost, and asks before any is overwritten.
import { $, element } from "./elements.js";
import { ask } from "./server.js";

const pending = new Set();
let saving = Promise.resolve(), reversal;

const quoted = (terms, conjunction) => new Intl.ListFormat("en", { type: conjunction }).format(terms.map((term) => `“${term}”`));

export function rulesOf(choice, first, second) {
  const verdict = ["accept", "both"].includes(choice) ? "accept" : "reject";
  const forth = { verdict, left: [first], right: [second] }, back = { verdict, left: [second], right: [first] };
  return ["both", "neither"].includes(choice) ? [forth, back] : [forth];
}

export function sentence({ verdict, left, right }) {
  const finds = ["accept", "pin"].includes(verdict), terms = quoted(left, "conjunction");
  if (right.length) return `${quoted(left, "disjunction")} ${finds ? "finds" : "never finds"} ${quoted(right, "conjunction")}.`;
  return left.length === 1 ? `${terms} is left as typed, and never added.` : `${terms} ${finds ? "" : "never "}find each other.`;
}

export const originName = (origin) => ({ "": "the file itself", page: "this page", model: "an earlier model" })[origin] ?? origin;

export function provenance({ origin, time }) {
  const date = new Date(time);
  return `From ${originName(origin)}${isNaN(date) ? "" : `, ${date.toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}`}.`;
}

/** Takes rules to `add` and to `remove`. Resolves to whether they were saved. */
export function save(change) {
  const key = JSON.stringify(change);
  if (pending.has(key)) return saving;
  pending.add(key);
  tell("Saving…");
  saving = saving.then(() => send(change)).catch((error) => {
    tell("");
    $("problem").textContent = `Not saved. ${error.message}`;
    return false;
  }).finally(() => pending.delete(key));
  return saving;
}

async function send(change, replace = []) {
  const { added, removed, earlier } = await ask("decide", { ...change, replace });
  $("problem").textContent = "";
  const said = (change.remove ?? change.add).map(sentence).join(" ");
  if (earlier.length) {
    if (await chooses(earlier, change.remove ? `You want to undo: ${said}` : `You chose: ${said}`)) return send(change, [...replace, ...earlier]);
    tell("Nothing was changed.");
  } else if (change.remove) {
    tell(`Undone: ${said}`);
  } else {
    const text = `${added.length || removed.length ? "Saved." : "That was decided already."} ${said}`;
    tell(text, added.length || removed.length ? { add: removed, remove: added } : null);
    ask("caveats", change).then((caveats) => $("status").textContent === text && $("status").append(` ${caveats.join(" ")}`), () => {});
  }
  document.dispatchEvent(new Event("decided"));
  return !earlier.length;
}

function chooses(earlier, mine) {
  const dialog = $("conflict");
  $("earlier").replaceChildren(...earlier.map((rule) => element("li", {}, `${sentence(rule)} ${provenance(rule)}`)));
  $("mine").textContent = mine;
  dialog.returnValue = "keep";
  dialog.showModal();
  return new Promise((resolve) => { dialog.onclose = () => resolve(dialog.returnValue === "replace"); });
}

function tell(text, undoing = null) {
  if (!undoing && document.activeElement === $("undo")) $("main").focus();
  reversal = undoing;
  $("status").textContent = text;
  $("undo").hidden = !undoing;
}

$("undo").onclick = () => save(reversal);

// The second half of a double click would land on the row that has moved up.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest(".pairs button, form button, #undo")) {
    event.preventDefault();
    event.stopPropagation();
  }
}, true);
