// Shows the view that the address names, and keeps it up to date with what others decide.
import { $ } from "./elements.js";
import { NoAccess, ask, useToken } from "./server.js";
import * as views from "./views.js";

const POLL_MILLISECONDS = 2000;
let shownVersion, latest = 0, searched = "", isLoading = false, ownProblem;

/** The query stands after the #, which a browser sends to no server and so to no log. */
function address() {
  const [name, options] = location.hash.slice(1).split("?");
  return { view: Object.hasOwn(views, name) ? name : "search", text: new URLSearchParams(options).get("q") };
}

function showFrame(state, view) {
  $("sign-in").hidden = true;
  $("main").hidden = $("views").hidden = false;
  $("index").textContent = state.index;
  $("notice").textContent = state.fault
    ? `The decisions file has a mistake${state.fault.match(/, line \d+/)?.[0].replace(",", " in") ?? ""}, so nothing can be saved. Tell whoever looks after it.` : state.read_only;
  document.body.classList.toggle("read-only", Boolean(state.read_only));
  $("add").disabled = Boolean(state.read_only);
  for (const name in views) $(`${name}-view`).hidden = name !== view;
  for (const link of $("views").children) link.ariaCurrent = link.hash.startsWith(`#${view}`) ? "page" : null;
}

function showFailure(error) {
  $("problem").textContent = ownProblem = error.message;
  if (!(error instanceof NoAccess)) return;
  $("sign-in").hidden = false;
  $("main").hidden = $("views").hidden = true;
  $("token").select();
  $("token").focus();
}

async function show({ onlyIfChanged = false } = {}) {
  const number = ++latest, { view, text } = address(), wasHidden = $("main").hidden;
  if (text !== null && text !== searched) {
    $("text").value = searched = text;
    $("views").firstElementChild.hash = location.hash;
    $("results").hidden = true;
  }
  $("busy").hidden = !searched || !$("results").hidden || onlyIfChanged;
  isLoading = true;
  try {
    const state = await ask("state");
    if (number !== latest) return;
    showFrame(state, view);
    if (wasHidden && view === "search") $("text").focus();
    if (onlyIfChanged && state.version === shownVersion) return;
    shownVersion = null;
    const draw = await views[view](searched);
    if (number !== latest) return;
    const isUnfinished = draw();
    shownVersion = isUnfinished ? null : state.version;
    if ($("problem").textContent === ownProblem) $("problem").textContent = "";
  } catch (error) {
    shownVersion = null;
    if (number === latest) showFailure(error);
  } finally {
    if (number === latest) [isLoading, $("busy").hidden] = [false, true];
  }
}

function go(hash) {
  if (location.hash === hash) show();
  else location.hash = hash;
}

$("sign-in").onsubmit = (event) => {
  event.preventDefault();
  useToken($("token").value);
  show();
};
$("search-form").onsubmit = (event) => {
  event.preventDefault();
  go(`#search?${new URLSearchParams({ q: $("text").value.trim() })}`);
};
$("views").onclick = (event) => {
  if (event.target.hash === location.hash) show();
};
window.onhashchange = () => show();
document.addEventListener("decided", () => show());
document.addEventListener("turned", (event) => show().then(event.detail));
setInterval(() => isLoading || document.hidden || !$("sign-in").hidden || show({ onlyIfChanged: true }), POLL_MILLISECONDS);
show();
